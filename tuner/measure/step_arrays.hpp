// A recorded step on real arrays, to be timed and verified.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "runtime/step_text.hpp"
#include "tuner/measure/operands.hpp"

namespace tilewright::tuner {

/// Compiles what a StepArrays would run, and allocates nothing.
void compile_step(const Context& context, const Template& tmpl, const RecordedStep& recorded);

/// The arrays hold random eighths, whose sums are exact in any order, and have guard zones.
class StepArrays {
 public:
  /// Runs the step once, on the default queue. `baseline` gives the results that candidates must
  /// agree with.
  StepArrays(const Template& tmpl, const RecordedStep& recorded, Queue baseline);

  /// To time. A step that works in place starts from the same elements each time that this is
  /// called, since they would else drift to where arithmetic is slow.
  const Statement& statement() const;
  /// What is wrong with the results of a launch; empty if nothing is.
  std::string check(const Launcher& launch);
  /// On the device and the host together.
  int64_t bytes() const;

 private:
  using Outputs = Operands::Outputs;

  void fill(int vertex) const;
  Outputs run(const Launcher& launch) const;

  runtime::StepGraph step_;
  Queue baseline_;
  /// By vertex; null for all but data.
  std::vector<std::optional<Array>> arrays_;
  std::optional<Statement> statement_;
  /// Whether floats have no sign, as a step that takes their roots or logarithms needs.
  bool is_positive_ = false;
  std::optional<Outputs> expected_;
};

}  // namespace tilewright::tuner
