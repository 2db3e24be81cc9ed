// Building reduction nodes.
#pragma once

#include <string_view>

#include "expression/node.hpp"
#include "templates/reduce/operation.hpp"

namespace tilewright::kernels {

using expression::View;

/// Which axes of an array a reduction runs along.
class ReducedAxes {
 public:
  /// Throws AxisError, or ValueError for a repeated axis, naming `operation`.
  ReducedAxes(const Shape& shape, const Axes& axes, bool keepdims, std::string_view operation);

  /// How many elements fold into each result.
  int64_t count() const { return count_; }

  /// Folds `x`, of the shape given before, in its own dtype. Throws ValueError for the maximum or
  /// minimum of nothing.
  View fold(View x, Reduction reduction) const;

 private:
  std::string_view operation_;
  Dims order_;  // The kept axes, then the reduced ones that are not unit axes.
  Shape kept_;
  Shape result_;
  int64_t count_ = 1;
};

}  // namespace tilewright::kernels
