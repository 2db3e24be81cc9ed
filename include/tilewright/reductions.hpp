/// Reductions over any axes, with NumPy's results. Elementwise work before and after them is fused.
#pragma once

#include <optional>

#include <tilewright/array.hpp>

namespace tilewright {

/// Small integers and bools sum to 64 bits; 16-bit floats accumulate in float32.
Array sum(Array x, const Axes& axes = {}, bool keepdims = false);
Array prod(Array x, const Axes& axes = {}, bool keepdims = false);
/// The mean of integers is float32.
Array mean(Array x, const Axes& axes = {}, bool keepdims = false);
/// The squared distances from the mean are summed, and divided by their count less `ddof`.
Array var(Array x, const Axes& axes = {}, bool keepdims = false, double ddof = 0);
/// Its square root.
Array std(Array x, const Axes& axes = {}, bool keepdims = false, double ddof = 0);
/// The Euclidean norm; of a matrix, the Frobenius norm.
Array norm(Array x, const Axes& axes = {}, bool keepdims = false);
Array any(Array x, const Axes& axes = {}, bool keepdims = false);
Array all(Array x, const Axes& axes = {}, bool keepdims = false);

/// NaN wins. An empty axis throws ValueError.
Array max(Array x, const Axes& axes = {}, bool keepdims = false);
Array min(Array x, const Axes& axes = {}, bool keepdims = false);
/// The first position of the extreme or of a NaN, as int64; over several axes, a row-major one.
Array argmax(Array x, const Axes& axes = {}, bool keepdims = false);
Array argmin(Array x, const Axes& axes = {}, bool keepdims = false);

/// The running sums along an axis, or by default, of all the elements in row-major order.
/// With no `dtype`, they have the one that `sum` gives.
Array cumsum(Array x, std::optional<std::int64_t> axis = std::nullopt,
             std::optional<DType> dtype = std::nullopt);

/// The same for products.
Array cumprod(Array x, std::optional<std::int64_t> axis = std::nullopt,
              std::optional<DType> dtype = std::nullopt);
/// As the array API has them: only a vector needs no axis, and the result may start with 0 or 1.
Array cumulative_sum(Array x, std::optional<std::int64_t> axis, std::optional<DType> dtype,
                     bool include_initial);
Array cumulative_prod(Array x, std::optional<std::int64_t> axis, std::optional<DType> dtype,
                      bool include_initial);
/// The differences of neighbours along an axis, taken `n` times. A number may be put at either end
/// first, or an array.
Array diff(Array x, std::int64_t n = 1, std::int64_t axis = -1,
           std::optional<Operand> prepend = std::nullopt,
           std::optional<Operand> append = std::nullopt);
Array count_nonzero(Array x, const Axes& axes = {}, bool keepdims = false);

/// Whether `isclose` holds everywhere.
bool allclose(Operand a, Operand b, double rtol = 1e-5, double atol = 1e-8, bool equal_nan = false);
/// Whether the shapes and all elements are equal.
bool array_equal(Array a, Array b, bool equal_nan = false);
/// Whether shapes, dtypes and all elements are equal. NaN equals NaN.
bool values_eq(const Array& a, const Array& b);
/// The same, but floats need only satisfy |a - b| <= atol + rtol * |b|. Infinities match by sign.
/// The default tolerances depend on the dtype.
bool values_eq_approx(const Array& a, const Array& b, std::optional<double> rtol = std::nullopt,
                      std::optional<double> atol = std::nullopt);

}  // namespace tilewright
