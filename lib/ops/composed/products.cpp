// Products and norms that are composed of `matmul` and reductions.
#include <cmath>

#include <fmt/core.h>
#include <tilewright/creation.hpp>
#include <tilewright/elementwise.hpp>
#include <tilewright/error.hpp>
#include <tilewright/linalg.hpp>
#include <tilewright/manipulation.hpp>
#include <tilewright/reductions.hpp>

#include "expression/elementwise.hpp"
#include "ops/composed/parts.hpp"

namespace tilewright {

using namespace composed;

Array tensordot(Array a, Array b, const Dims& axes_of_a, const Dims& axes_of_b) {
  const Dims summed_a = resolve_axes(axes_of_a, a.ndim(), "tensordot");
  const Dims summed_b = resolve_axes(axes_of_b, b.ndim(), "tensordot");
  const Shape summed = extents_of(a, summed_a);
  if (summed != extents_of(b, summed_b)) {
    throw ValueError(fmt::format("tensordot: the axes {} of shape {} do not match {} of {}",
                                 to_string(axes_of_a), to_string(a.shape()), to_string(axes_of_b),
                                 to_string(b.shape())));
  }
  const Dims own_a = other_axes(summed_a, a.ndim()), own_b = other_axes(summed_b, b.ndim());
  const Shape rows = extents_of(a, own_a), columns = extents_of(b, own_b);
  return matmul(transpose(std::move(a), joined(own_a, summed_a))
                    .reshape({core::count(rows), core::count(summed)}),
                transpose(std::move(b), joined(summed_b, own_b))
                    .reshape({core::count(summed), core::count(columns)}))
      .reshape(joined(rows, columns));
}

Array vecdot(Array a, Array b, std::int64_t axis) {
  const DType dtype = promote_types(a.dtype(), b.dtype());
  for (Array* x : {&a, &b})
    *x = moveaxis(*x, {axis}, {-1}).astype(expression::working_dtype(dtype));
  if (a.shape().back() != b.shape().back()) {
    throw ValueError(fmt::format("vecdot: the vectors' lengths differ: {} and {}", a.shape().back(),
                                 b.shape().back()));
  }
  return sum(std::move(a) * std::move(b), -1).astype(dtype);
}

Array cross(Array a, Array b, std::int64_t axis) {
  const std::vector<Array> u = unstack(std::move(a), axis), v = unstack(std::move(b), axis);
  if (u.size() != 3 || v.size() != 3)
    throw ValueError(fmt::format("cross takes vectors of 3, not of {} and {}", u.size(), v.size()));
  return stack({u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]},
               axis);
}

Array matrix_power(Array x, std::int64_t exponent) {
  if (x.ndim() < 2 || x.shape().back() != x.shape()[x.ndim() - 2])
    throw ValueError(
        fmt::format("matrix_power: shape {} has no square matrix", to_string(x.shape())));
  if (exponent < 0)
    throw ValueError(fmt::format("matrix_power: the exponent {} would need an inverse", exponent));
  if (exponent == 0)
    return as_new(broadcast_to(eye(x.shape().back(), {}, 0, x.dtype(), x.context()), x.shape()));
  if (exponent == 1) return as_new(x);
  Array even = matrix_power(matmul(x, x), exponent / 2);
  return exponent % 2 == 0 ? even : matmul(std::move(even), std::move(x));
}

Array trace(Array x, std::int64_t offset, std::int64_t axis1, std::int64_t axis2,
            std::optional<DType> dtype) {
  Array line = diagonal(std::move(x), offset, axis1, axis2);
  return dtype ? sum(std::move(line).astype(*dtype), -1).astype(*dtype) : sum(std::move(line), -1);
}

Array vector_norm(Array x, const Axes& axes, bool keepdims, double order) {
  if (order == 2) return norm(std::move(x), axes, keepdims);
  const DType dtype = real_dtype(x.dtype());
  Array sizes = abs(std::move(x).astype(expression::working_dtype(dtype)));
  if (order == 0) return count_nonzero(std::move(sizes), axes, keepdims).astype(dtype);
  // The norm of no elements is 0.
  if (order == 1 || (order == HUGE_VAL && sizes.size() == 0))
    return sum(std::move(sizes), axes, keepdims).astype(dtype);
  if (std::isinf(order))
    return (order > 0 ? max : min)(std::move(sizes), axes, keepdims).astype(dtype);
  return pow(sum(pow(std::move(sizes), order), axes, keepdims), 1 / order).astype(dtype);
}

Array matrix_norm(Array x, bool keepdims, std::optional<double> order) {
  if (!order) return norm(std::move(x), {-2, -1}, keepdims);
  if (std::abs(*order) != 1 && !std::isinf(*order)) {
    throw ValueError(fmt::format(
        "matrix_norm: the order must be 1, -1, inf or -inf, not {}; others need a factorization",
        *order));
  }
  Array sums = vector_norm(std::move(x), std::isinf(*order) ? -1 : -2, true, 1);
  return vector_norm(std::move(sums), {-2, -1}, keepdims, std::copysign(HUGE_VAL, *order));
}

}  // namespace tilewright
