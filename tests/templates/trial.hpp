// One run of a template on guarded arrays, checked against what its case expects.
#pragma once

#include "templates/builtin.hpp"
#include "tests/templates/cases.hpp"

namespace tilewright::test {

std::string describe(const Form& form, const Sizes& sizes);

struct Trial {
  std::vector<StepInfo> steps;
  /// Whether every output was right, and nothing around it was written.
  AssertionResult verdict;
};

Trial run_trial(const Context& context, const Form& form, const Sizes& sizes, Random& random);
/// Stores the case's outputs through the form's epilogue.
Trial run_trial(const Ingredients& given, Case posed);

}  // namespace tilewright::test
