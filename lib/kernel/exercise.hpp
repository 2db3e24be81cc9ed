// How the tuner and the tests run a template and check its results, without knowing which it is.
#pragma once

#include <functional>
#include <span>
#include <string>

#include <tilewright/array.hpp>

#include "core/sizes.hpp"
#include "support/random.hpp"

namespace tilewright::kernels {

/// A typical use of a template, with two row-major operands.
struct Exercise {
  /// The names of the sizes along the axes of each operand and of the result, such as "MK".
  std::string a;
  std::string b;
  std::string result;

  /// An expression that the planner gives to this template alone.
  std::function<Array(const Array& a, const Array& b)> express;

  /// A size to tune for. Consecutive `index` values cycle through the kinds of shape.
  /// `scale` is 1 for a large GPU, and less for slower devices.
  std::function<core::Sizes(Random& random, size_t index, double scale)> draw;
  /// Whether the result is the running sum of `a`, rather than a product of the operands.
  bool accumulates = false;
};

/// The shape that "MK" stands for. A batch of several comes first.
Shape shape_of(std::string_view axes, const core::Sizes& sizes);

/// Row-major operands and a result, on the host.
struct Outcome {
  std::span<const double> a;
  std::span<const double> b;
  std::span<const double> result;
};

/// Whether the result is the running sum, or the product summed over the axes that it lacks, within
/// the rounding error of `dtype` and `precision`. Projects on random vectors, and so takes time in
/// proportion to the arrays' sizes.
bool is_right(const Exercise& exercise, const core::Sizes& sizes, DType dtype,
              const Outcome& outcome, Precision precision = Precision::ieee);

}  // namespace tilewright::kernels
