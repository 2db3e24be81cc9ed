/// Shapes that a profile has never tuned. Every run draws the same ones.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "bench/harness/run.hpp"

namespace bench {

/// A call, on operands that hold random numbers.
struct CheckedCall {
  Job job;
  /// Runs it as this job's `take_turn` has it run. Throws if the result is wrong.
  std::function<void(const Job&)> check;
};

struct UnseenShape {
  /// "square", "ragged", and so on.
  std::string kind;
  std::string template_name;
  /// In a profile's row-major terms: "64x2560x2560".
  std::string sizes;
  /// Grows with the time of a call.
  double work = 0;
  std::vector<tilewright::Candidate> finalists;
  /// A call that is only good for compiling.
  std::function<Job()> sketch;
  std::function<CheckedCall()> prepare;

  std::string label() const { return template_name + " " + sizes; }
};

// The shapes refer to the run.

/// Thirty of six kinds, dealt out to the profile's GEMM entries for the run's mode.
std::vector<UnseenShape> unseen_products(Run& run);
/// Twenty for the user's template that the options name, which this adds to the context.
std::vector<UnseenShape> unseen_sizes_of_template(Run& run);

}  // namespace bench
