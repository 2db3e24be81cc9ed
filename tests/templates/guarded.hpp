// Arrays that show when a kernel reads or writes outside them.
#pragma once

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

/// The nearest number that the dtype holds.
double rounded(DType dtype, double value);

/// An array in a larger buffer. Whatever is not set holds a poison, which spoils any result that
/// reads it.
class Guarded {
 public:
  Guarded(const Context& context, DType dtype, const Shape& shape, Placement placement);

  const Array& array() const { return view_; }
  /// In row-major order.
  const Values& values() const { return values_; }
  double operator[](int64_t at) const { return values_[at]; }

  void set(const Values& values);
  /// Sets small integers, whose sums are exact in any order.
  void randomize(Random& random);

  /// Whether the device's elements are these, and nothing around them was written.
  AssertionResult holds(const Values& expected, double tolerance = 0) const;

 private:
  int64_t place_of(int64_t at) const;

  Values values_;
  Values stored_;
  Array buffer_;
  Array view_;
};

}  // namespace tilewright::test
