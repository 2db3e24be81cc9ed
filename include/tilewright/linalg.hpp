/// Products. Transposed and sliced operands are read in place, and elementwise work on the result
/// is fused into the product's kernel. So is work on the larger operand, if the other is thin. With
/// no `precision`, that of the queue that runs it holds.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include <tilewright/array.hpp>

namespace tilewright {

/// NumPy's `dot`: sums over the last axis of `a` and the second to last (or only) axis of `b`.
Array dot(Array a, Array b, std::optional<Precision> precision = std::nullopt);
/// NumPy's `matmul`: stacks of matrices, whose batch axes broadcast, multiplied in one launch.
Array matmul(Array a, Array b, std::optional<Precision> precision = std::nullopt);
/// The same, with the sums converted straight to `dtype`: 16-bit floats can give float32, and
/// integers wrap only in `dtype`.
Array matmul_as(DType dtype, Array a, Array b, std::optional<Precision> precision = std::nullopt);
/// The matrix of all products of the flattened operands' elements.
Array outer(Array a, Array b);

/// Sums over pairs of axes. The other axes of `a` come first in the result.
Array tensordot(Array a, Array b, const Dims& axes_of_a, const Dims& axes_of_b);
/// The dot products of the lines along an axis. The other axes broadcast.
Array vecdot(Array a, Array b, std::int64_t axis = -1);
/// NumPy's `einsum`, as in "bij,bjk->bik" or "...ii". It is a series of products, each of the two
/// operands that give the smallest result.
Array einsum(std::string_view subscripts, std::vector<Array> operands);
/// Of the vectors of length 3 along an axis.
Array cross(Array a, Array b, std::int64_t axis = -1);
/// Of each square matrix in the last two axes. `exponent` must not be negative.
Array matrix_power(Array x, std::int64_t exponent);
/// The sum of `diagonal`.
Array trace(Array x, std::int64_t offset = 0, std::int64_t axis1 = 0, std::int64_t axis2 = 1,
            std::optional<DType> dtype = std::nullopt);

/// `sum(abs(x) ** order) ** (1 / order)`. An order of 0 counts what is not zero, and an infinite
/// one takes the largest or the smallest magnitude.
Array vector_norm(Array x, const Axes& axes = {}, bool keepdims = false, double order = 2);
/// Of each matrix in the last two axes: the Frobenius norm; or for an order of 1, the largest sum
/// of a column's magnitudes, and for infinity, of a row's. Their negatives take the smallest.
Array matrix_norm(Array x, bool keepdims = false, std::optional<double> order = std::nullopt);

}  // namespace tilewright
