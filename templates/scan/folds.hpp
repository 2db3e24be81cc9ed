// Building the nodes that combine elements in order: scans, and reductions by a user's function.
#pragma once

#include <optional>

#include <tilewright/scalar.hpp>

#include "expression/closure.hpp"

namespace tilewright::kernels {

using expression::View;

/// An associative operation: the closure if it has a function, else add, multiply, maximum or
/// minimum.
struct Fold {
  expression::Op op = expression::Op::add;
  expression::Closure closure{};
};

/// The operation on two values of one dtype and shape.
View combine(View a, View b, Fold fold);

/// The running results along an axis, in the dtype of `x`. With a `first` result, the scan is
/// exclusive.
View scan(View x, size_t axis, Fold fold, const std::optional<Scalar>& first = std::nullopt);

/// The running results of a vector, which start afresh wherever the bools in `heads` hold.
View scan_segments(View x, View heads, Fold fold);

/// The last of a plain scan's results, for a vector that is not empty.
View total(View x, Fold fold);

}  // namespace tilewright::kernels
