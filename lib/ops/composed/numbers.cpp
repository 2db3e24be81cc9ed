// Elementwise functions, running results and comparisons that are formulas of others.
#include <cmath>
#include <numbers>

#include <fmt/core.h>
#include <tilewright/creation.hpp>
#include <tilewright/elementwise.hpp>
#include <tilewright/error.hpp>
#include <tilewright/manipulation.hpp>
#include <tilewright/reductions.hpp>

#include "core/views.hpp"
#include "expression/elementwise.hpp"
#include "ops/composed/parts.hpp"

namespace tilewright {

using namespace composed;

namespace {

/// The value as a part to join to `x` along an axis. A number becomes one layer.
Array as_layer(const Array& x, size_t axis, const Operand& value) {
  Array layer = where(true, value, as_array(0, x.dtype(), x.context()));
  if (layer.ndim() > 0) return layer;
  Shape shape = x.shape();
  shape[axis] = 1;
  return broadcast_to(std::move(layer), shape);
}

/// The array, if the value is one of integers or bools.
const Array* integers_in(Operand& value) {
  const Array* const array = array_in(value);
  return array != nullptr && !is_floating(array->dtype()) ? array : nullptr;
}

bool is_float64(Operand& value) {
  const Array* const array = array_in(value);
  return (array != nullptr ? array->dtype() : number_in(value)->dtype()) == float64;
}

/// To a multiple of 10 to the power of -decimals, with ties to even. Floats would lose digits.
Array round_integers(const Array& x, int64_t decimals) {
  const DType wide = x.dtype() == uint64 ? uint64 : int64;
  if (decimals < (wide == uint64 ? -19 : -18)) return x & Scalar(0, x.dtype());
  uint64_t power = 1;
  for (; decimals < 0; ++decimals) power *= 10;
  const Scalar unit(power, wide);
  const Scalar half(power / 2, wide);
  const Array units = floor_divide(x.astype(wide), unit);
  const Array rest = x.astype(wide) % unit;
  return ((units + (rest + (units & 1) > half)) * unit).astype(x.dtype());
}

Array cumulate(Array x, std::optional<int64_t> axis, std::optional<DType> dtype,
               std::optional<int> initial, decltype(cumsum) running) {
  if (!axis && x.ndim() > 1)
    throw ValueError(
        fmt::format("an array of shape {} needs an axis to run along", to_string(x.shape())));
  Array results = running(std::move(x), axis, dtype);
  if (!initial) return results;
  const size_t along = core::resolve_axis(axis.value_or(0), results.ndim(), "cumulative_sum");
  Array first = as_layer(results, along, Scalar(*initial, results.dtype()));
  return concatenate({std::move(first), std::move(results)}, along);
}

}  // namespace

Array linspace(double start, double stop, std::int64_t count, bool endpoint, DType dtype,
               const Context& context) {
  if (count < 0) throw ValueError(fmt::format("linspace: the count is negative: {}", count));
  if (is_integer(dtype) && widest_float(context) != float64 &&
      std::max(std::abs(start), std::abs(stop)) > 0x1p24)
    throw ValueError("linspace: integers past 2^24 need float64, which this device lacks");
  const auto steps = static_cast<double>(std::max<int64_t>(endpoint ? count - 1 : count, 1));
  const Array places = positions(context, count);
  Array values = places.astype(widest_float(context)) * ((stop - start) / steps) + start;
  if (endpoint && count > 1) values = where(places == count - 1, stop, std::move(values));
  Array result = empty({count}, dtype, context);
  result.set(is_integer(dtype) ? floor(std::move(values)) : std::move(values));
  return result;
}

Array logaddexp(Operand a, Operand b) {
  const DType for_integers = is_float64(a) || is_float64(b) ? float64 : float32;
  for (Operand* each : {&a, &b}) {
    if (const Array* integers = integers_in(*each)) *each = integers->astype(for_integers);
  }
  const Array lesser = minimum(a, b);
  const DType dtype = real_dtype(lesser.dtype());
  const Array low = lesser.astype(expression::working_dtype(dtype));
  const Array high = maximum(std::move(a), std::move(b)).astype(low.dtype());
  // Equal infinities have no difference.
  return (high + where(low == high, std::numbers::ln2, log1p(exp(low - high)))).astype(dtype);
}

Array nextafter(Operand a, Operand b) {
  auto [from, towards] = promote(a, b);
  const DType dtype = from.dtype();
  if (dtype != float32 && dtype != float64)
    throw TypeError(fmt::format("nextafter is not defined for {}", name_of(dtype)));
  return call_c("return nextafter(a, b);", {std::move(from), std::move(towards)}, dtype);
}

Array round(Array x, std::int64_t decimals) {
  const DType dtype = x.dtype();
  if (!is_floating(dtype)) return decimals >= 0 ? as_new(x) : round_integers(x, decimals);
  if (decimals == 0) return rint(std::move(x));
  const double unit = std::pow(10, std::abs(static_cast<double>(decimals)));
  Array wide = x.astype(expression::working_dtype(dtype));
  return (decimals > 0 ? rint(std::move(wide) * unit) / unit : rint(std::move(wide) / unit) * unit)
      .astype(dtype);
}

Array isclose(Operand a, Operand b, double rtol, double atol, bool equal_nan) {
  for (Operand* each : {&a, &b}) {
    if (const Array* integers = integers_in(*each))
      *each = integers->astype(widest_float(integers->context()));
  }
  auto [x, y] = promote(a, b);
  const DType dtype =
      is_floating(x.dtype()) ? expression::working_dtype(x.dtype()) : widest_float(x.context());
  for (Array* each : {&x, &y}) *each = each->astype(dtype);
  Array is_close = ((abs(x - y) <= atol + rtol * abs(y)) & isfinite(y)) | (x == y);
  return equal_nan ? std::move(is_close) | (isnan(x) & isnan(y)) : is_close;
}

bool allclose(Operand a, Operand b, double rtol, double atol, bool equal_nan) {
  return all(isclose(std::move(a), std::move(b), rtol, atol, equal_nan)).item<bool>();
}

bool array_equal(Array a, Array b, bool equal_nan) {
  return a.shape() == b.shape() &&
         all(equal_nan ? (a == b) | (isnan(a) & isnan(b)) : a == b).item<bool>();
}

Array cumulative_sum(Array x, std::optional<std::int64_t> axis, std::optional<DType> dtype,
                     bool include_initial) {
  return cumulate(std::move(x), axis, dtype, include_initial ? std::optional(0) : std::nullopt,
                  cumsum);
}

Array cumulative_prod(Array x, std::optional<std::int64_t> axis, std::optional<DType> dtype,
                      bool include_initial) {
  return cumulate(std::move(x), axis, dtype, include_initial ? std::optional(1) : std::nullopt,
                  cumprod);
}

Array diff(Array x, std::int64_t n, std::int64_t axis, std::optional<Operand> prepend,
           std::optional<Operand> append) {
  if (n < 0) throw ValueError(fmt::format("diff: the order is negative: {}", n));
  const size_t along = core::resolve_axis(axis, x.ndim(), "diff");
  if (n == 0) return as_new(x);
  // As in NumPy, a number at either end widens integers.
  const auto is_number = [](std::optional<Operand>& end) {
    return end && array_in(*end) == nullptr;
  };
  if ((is_number(prepend) || is_number(append)) && is_integer(x.dtype()) && size_of(x.dtype()) < 8)
    x = x.astype(int64);
  if (prepend) x = concatenate({as_layer(x, along, *prepend), x}, along);
  if (append) x = concatenate({x, as_layer(x, along, *append)}, along);
  for (n = std::min(n, std::max<int64_t>(x.shape()[along], 1)); n > 0; --n) {
    Array later = view_along(x, along, Slice{1});
    Array earlier = view_along(x, along, Slice{0, -1});
    x = x.dtype() == boolean ? std::move(later) != std::move(earlier)
                             : std::move(later) - std::move(earlier);
  }
  return x;
}

Array count_nonzero(Array x, const Axes& axes, bool keepdims) {
  return sum(std::move(x).astype(boolean), axes, keepdims);
}

}  // namespace tilewright
