/// Rearranging and joining arrays.
#pragma once

#include <optional>
#include <vector>

#include <tilewright/array.hpp>

namespace tilewright {

/// A view whose axis `i` is `x`'s axis `axes[i]`; by default, with the axes reversed.
Array transpose(Array x, const Axes& axes = {});
/// A view that repeats `x`. It cannot be written to.
Array broadcast_to(Array x, const Shape& shape);
/// Of a matrix, a view of the diagonal `k` above the main one; of a vector, a new matrix with
/// that diagonal.
Array diag(Array x, std::int64_t k = 0);

/// Joins arrays along an existing axis. Their dtypes promote; their other extents must match.
Array concatenate(std::vector<Array> arrays, std::int64_t axis = 0);
/// `concatenate`, as Theano spells it.
inline Array join(std::int64_t axis, std::vector<Array> arrays) {
  return concatenate(std::move(arrays), axis);
}
/// Joins arrays of one shape along a new axis.
Array stack(std::vector<Array> arrays, std::int64_t axis = 0);

/// Returns `x` if it has this shape, where nothing matches any extent; else throws ValueError.
Array specify_shape(Array x, const std::vector<std::optional<std::int64_t>>& shape);

}  // namespace tilewright
