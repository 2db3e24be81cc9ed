// Whether a candidate of a user's template agrees with the reference, and keeps to its own memory.
#pragma once

#include "tuner/measure/declared_operands.hpp"

namespace tilewright::tuner {

class DeclaredVerifier {
 public:
  /// The context must have the task's template.
  DeclaredVerifier(const Context& context, Task task);

  Statement statement(const Sizes& sizes) { return operands_.statement(sizes); }
  /// What is wrong; empty if nothing is. Throws Error if the fault is in the reference.
  std::string check(const Sizes& sizes, const std::function<void(const Statement&)>& launch);

 private:
  using Results = DeclaredOperands::Results;
  struct Expected {
    Results results;
    /// For each result, how far an element may be off.
    std::vector<double> tolerances;
  };

  Expected run_reference(const Sizes& sizes);
  /// Describes the first element of `found_` that is too far off; empty if none is.
  std::string find_difference(const Sizes& sizes, const Expected& expected) const;

  Context context_;
  Task task_;
  /// The outputs and the inouts.
  std::vector<const kernels::DeclaredArgument*> results_;
  DeclaredOperands operands_;
  /// The reference has a queue of its own, and so leaves the candidate's override alone.
  Queue reference_queue_;
  /// By shape.
  std::map<std::string, Expected> expected_;
  /// Those of the latest run, kept for their memory.
  Results found_;
};

}  // namespace tilewright::tuner
