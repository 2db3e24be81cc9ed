/// Rearranging and joining arrays.
#pragma once

#include <optional>
#include <string_view>
#include <utility>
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

// More views.

/// With a unit axis at each of these places in the result.
Array expand_dims(Array x, const Dims& axes);
/// Without these unit axes; by default, without all.
Array squeeze(Array x, const Axes& axes = {});
/// Reversed along these axes; by default, along all.
Array flip(Array x, const Axes& axes = {});
/// With some axes moved to new places. The others keep their order.
Array moveaxis(Array x, const Dims& source, const Dims& destination);
Array swapaxes(Array x, std::int64_t axis1, std::int64_t axis2);
/// With the last two axes swapped.
Array matrix_transpose(Array x);
/// With two axes replaced by a last one, along their diagonal that lies `offset` above the main
/// one.
Array diagonal(Array x, std::int64_t offset = 0, std::int64_t axis1 = 0, std::int64_t axis2 = 1);
/// Every window of this shape along these axes, in further axes at the end. Windows that overlap
/// cannot be written to.
Array sliding_window_view(Array x, const Shape& window, const Axes& axes = {});
/// The shape that all broadcast to.
Shape broadcast_shapes(const std::vector<Shape>& shapes);
std::vector<Array> broadcast_arrays(std::vector<Array> arrays);
/// One for each index along an axis, without that axis.
std::vector<Array> unstack(Array x, std::int64_t axis = 0);
/// The parts before, between and after these indices along an axis.
std::vector<Array> split_at(Array x, const std::vector<std::int64_t>& indices,
                            std::int64_t axis = 0);
/// So many parts of one length. Throws ValueError if they do not divide the axis.
std::vector<Array> split(Array x, std::int64_t sections, std::int64_t axis = 0);
/// The same, but the first parts may be one longer than the others.
std::vector<Array> array_split(Array x, std::int64_t sections, std::int64_t axis = 0);

// New arrays.

/// The elements as a vector.
Array flatten(Array x);
/// Shifted along each axis, with what leaves at one end coming in at the other. With no axes, the
/// flattened elements are.
Array roll(Array x, const Dims& shifts, const Axes& axes = {});
/// Copies of the whole, so many along each of the last axes.
Array tile(Array x, const Dims& repetitions);
/// Each part along an axis, or each flattened element, so many times over. `repeats` is one
/// integer, or an array of one for each part, which waits for the device.
Array repeat(Array x, Operand repeats, std::optional<std::int64_t> axis = std::nullopt);
/// With so many elements before and after each axis. A single pair serves all axes. The modes are
/// NumPy's "constant", "edge", "reflect", "symmetric" and "wrap".
Array pad(Array x, const std::vector<std::pair<std::int64_t, std::int64_t>>& widths,
          std::string_view mode = "constant", Scalar value = 0);
/// With zeros above, or below, the diagonal that lies `k` above the main one of the last two axes.
Array tril(Array x, std::int64_t k = 0);
Array triu(Array x, std::int64_t k = 0);
/// For each vector, its elements along its own axis of a grid. With the indexing "xy" and not "ij",
/// the first two axes are swapped.
std::vector<Array> meshgrid(std::vector<Array> vectors, std::string_view indexing = "xy");

/// Joins arrays along an existing axis. Their dtypes promote; their other extents must match.
Array concatenate(std::vector<Array> arrays, std::int64_t axis = 0);
/// `concatenate`, as Theano spells it.
inline Array join(std::int64_t axis, std::vector<Array> arrays) {
  return concatenate(std::move(arrays), axis);
}
/// Joins arrays of one shape along a new axis.
Array stack(std::vector<Array> arrays, std::int64_t axis = 0);
/// Along the first axis, with vectors as rows; and along the second, or end to end for vectors.
Array vstack(std::vector<Array> arrays);
Array hstack(std::vector<Array> arrays);

/// Returns `x` if it has this shape, where nothing matches any extent; else throws ValueError.
Array specify_shape(Array x, const std::vector<std::optional<std::int64_t>>& shape);

}  // namespace tilewright
