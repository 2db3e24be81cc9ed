// Whether a kernel gives the right results for a template's exercise.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "tuner/measure/declared_verifier.hpp"
#include "tuner/measure/operands.hpp"

namespace tilewright::tuner {

/// Each check returns what is wrong; empty if nothing is. It throws Error if the fault is in the
/// template's reference or exercise.
class Verifier {
 public:
  /// For the task's template, dtype and precision. The context must have the template.
  Verifier(const Context& context, Task task);

  const Task& task() const { return task_; }
  /// The exercise on the verifier's random inputs, to compile or to time.
  Statement statement(const Sizes& sizes) {
    return declared_ ? declared_->statement(sizes) : operands_.statement(*task_.tmpl, sizes);
  }

  /// Compares with the template's reference, whose results are kept for the next candidate.
  std::string check_small(const Sizes& sizes, const Launcher& launch);
  /// For any size: by the exercise's check on the host, if it has one, and else by the reference.
  std::string check(const Sizes& sizes, const Launcher& launch);

 private:
  using Outputs = Operands::Outputs;

  Outputs run_reference(const Sizes& sizes);
  bool passes_host_check(const Sizes& sizes, const Outputs& found);
  bool are_close(const Sizes& sizes, const Outputs& found, const Outputs& expected) const;
  std::string find_fault(const Sizes& sizes, const Launcher& launch,
                         const std::function<bool(const Outputs&)>& is_right);

  Context context_;
  Task task_;
  /// Does all the work for a user's template.
  std::optional<DeclaredVerifier> declared_;
  Operands operands_;
  /// The reference has a queue of its own, and so leaves the candidate's override alone.
  std::optional<Queue> reference_queue_;
  /// By shape.
  std::map<std::string, Outputs> references_;
};

}  // namespace tilewright::tuner
