/// Products. Transposed and sliced operands are read in place, and elementwise work on the result
/// is fused into the product's kernel.
#pragma once

#include <tilewright/array.hpp>

namespace tilewright {

/// NumPy's `dot`: sums over the last axis of `a` and the second to last (or only) axis of `b`.
Array dot(Array a, Array b, Precision precision = Precision::ieee);
/// NumPy's `matmul`: stacks of matrices, whose batch axes broadcast, multiplied in one launch.
Array matmul(Array a, Array b, Precision precision = Precision::ieee);
/// The matrix of all products of the flattened operands' elements.
Array outer(Array a, Array b);

}  // namespace tilewright
