/// What the sections of one run share.
#pragma once

#include <functional>
#include <string>

#include <tilewright/context.hpp>

#include "bench/operands.hpp"
#include "bench/options.hpp"
#include "bench/results.hpp"
#include "bench/timing.hpp"

namespace bench {

struct Run {
  /// Opens the default device, and loads the profile that the options name.
  explicit Run(Options options);

  bool gpu_suite() const { return results.suite == "gpu"; }
  /// Runs one measurement. If it throws, that is printed and recorded, and the run goes on.
  void attempt(const std::string& what, const std::function<void()>& measure);
  /// With --verbose, prints the step's parameters and their origin.
  void show(const tilewright::StepInfo& step) const;

  Options options;
  tilewright::Context context;
  RandomPool pool;
  Schedule schedule;
  Results results;
};

}  // namespace bench
