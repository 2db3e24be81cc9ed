/// What the sections of one run share.
#pragma once

#include <functional>
#include <string>

#include <tilewright/context.hpp>

#include "bench/harness/operands.hpp"
#include "bench/harness/options.hpp"
#include "bench/harness/results.hpp"
#include "bench/harness/timing.hpp"

namespace bench {

struct Run {
  /// Opens the default device, and loads the profile that the options name.
  explicit Run(Options options);

  /// Makes `next` the mode of the context, and of the rows that `rows()` takes from now on.
  void enter(const Mode& next);
  ModeResults& rows();

  bool gpu_suite() const { return results.suite == "gpu"; }
  bool wants(const std::string& section) const { return options.sections.contains(section); }
  /// Those of the suite that are wanted; those that the options ask for in the current mode.
  std::vector<BlasProblem> problems(const std::function<bool(const BlasProblem&)>& wanted) const;
  std::vector<BlasProblem> problems_for_peers() const;
  std::vector<BlasProblem> problems_for_epilogues() const;
  /// Random, in the current mode. Valid until the next call.
  Operands operands(const BlasProblem& problem);

  /// Runs one measurement. If it throws, that is printed and recorded, and the run goes on.
  void attempt(const std::string& what, const std::function<void()>& measure);
  /// With --verbose, prints the step's parameters and their origin.
  void show(const tw::StepInfo& step) const;
  /// The arguments that make a child process run these sections as this run would in these modes.
  std::vector<std::string> arguments_for(const std::string& sections,
                                         const std::vector<Mode>& modes) const;

  Options options;
  tw::Context context;
  Mode mode;
  RandomPool pool;
  TimingPlan schedule;
  Results results;
};

}  // namespace bench
