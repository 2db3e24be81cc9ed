// One run of a template on guarded arrays, checked against plain loops on the host. Operands are
// small integers, so that every order of summation gives the same result and no tolerance is
// needed.
#pragma once

#include <array>

#include "core/sizes.hpp"
#include "support/random.hpp"
#include "tests/support/support.hpp"

namespace tilewright::test {

/// From `lowest` to `highest`. Unlike the standard distributions, it is the same everywhere.
inline int64_t draw(Random& random, int64_t lowest, int64_t highest) {
  return lowest + static_cast<int64_t>(random() % (highest - lowest + 1));
}

template <class T>
T pick(Random& random, const std::vector<T>& choices) {
  return choices[random() % choices.size()];
}

/// How an array lies in its buffer, which has guard zones at both ends and in every gap.
enum class Placement {
  /// Aligned, with no gaps.
  dense,
  /// Every line is aligned, and has a gap behind it.
  padded,
  /// An offset of 1 to 3, and a leading dimension just above the extent.
  shifted,
  /// As `padded`, with the lines in reverse order.
  upside_down,
  /// Every stride is negative.
  reversed,
  /// Every second element.
  stepped,
};
constexpr size_t placement_count = 6;

enum class Fold { sum, min, max, argmin, argmax };
constexpr size_t fold_count = 5;

enum class Epilogue {
  none,
  /// Elementwise work with a broadcast operand.
  bias,
  /// The target's old elements are read too.
  update,
};

/// All that decides a kernel's source, apart from the candidate.
struct Form {
  std::string template_name;
  DType dtype = float32;
  /// Of the two operands and the target.
  std::array<Placement, 3> placements{};
  Fold fold = Fold::sum;
  Epilogue epilogue = Epilogue::none;
  Precision precision = Precision::ieee;

  /// The size of one partial result.
  int64_t value_bytes() const;
};

std::string describe(const Form& form, const core::Sizes& sizes);

struct Trial {
  std::vector<StepInfo> steps;
  /// Whether the result was right, and nothing around it was written.
  AssertionResult verdict;
};

/// A batch above 1 gives the arrays of any template a further axis.
Trial run_trial(const Context& context, const Form& form, const core::Sizes& sizes, Random& random);

}  // namespace tilewright::test
