#include "expression/comparison.hpp"

#include <cmath>

#include "core/element.hpp"

namespace tilewright::expression {
namespace {

Scalar infinity_like(const Scalar& number) {
  return {std::copysign(INFINITY, number.as<double>()), float32};
}

/// What `op` gives if the value on this side is the lesser.
View if_lesser(const Context& context, Op op, size_t side) {
  return apply(context, op, Scalar(side), Scalar(1 - side));
}

/// A number that compares with every integer as the float on this side does, and needs no rounding:
/// `i > 2.5` is `i > 2`, and `i == 2.5` is as false as `i == NaN`.
Scalar stand_in(Op op, const Scalar& number, size_t side) {
  const auto value = core::converted(number, number.dtype().value_or(float64)).as<double>();
  const bool is_equality = op == Op::equal || op == Op::not_equal;
  if (std::isnan(value) || (is_equality && value != std::floor(value))) return {NAN, float32};
  const bool rounds_up = (op == Op::less || op == Op::greater_equal) == (side == 1);
  const double whole = rounds_up ? std::ceil(value) : std::floor(value);
  if (core::fits(whole, int64)) return static_cast<int64_t>(whole);
  return core::fits(whole, uint64) ? Scalar(static_cast<uint64_t>(whole)) : infinity_like(whole);
}

/// Rounding an integer to float32 keeps its order with any float32 that it does not become equal
/// to. A float that it does become equal to is whole, and the two are compared as integers.
View compare_with_floats(const Context& context, Op op, std::span<Value> values, size_t side) {
  const DType dtype = dtype_of(values[side]);
  const View integers = to_view(context, values[side], dtype);
  const View floats = to_view(context, values[1 - side], float32);
  const auto compare = [&](const View& own, const View& other) {
    return side == 0 ? apply(context, op, own, other) : apply(context, op, other, own);
  };
  // The largest integers round up to a float that is out of their range.
  const int bits = 8 * static_cast<int>(size_of(dtype)) - (is_signed_integer(dtype) ? 1 : 0);
  const View is_in_range = apply(context, Op::less, floats, Scalar(std::ldexp(1, bits)));
  const View as_integers =
      apply(context, Op::where, is_in_range, compare(integers, cast(floats, dtype)),
            if_lesser(context, op, side));
  const View rounded = cast(integers, float32);
  return apply(context, Op::where, apply(context, Op::equal, rounded, floats), as_integers,
               compare(rounded, floats));
}

/// A negative number settles the matter, and any other is a uint64.
View compare_with_uint64(const Context& context, Op op, std::span<Value> values, size_t side) {
  const View negative = apply(context, Op::less, values[side], Scalar(0));
  values[side] = converted(to_view(context, values[side], int64), uint64);
  return apply(context, Op::where, negative, if_lesser(context, op, side),
               elementwise(context, op, values));
}

}  // namespace

std::optional<View> compare_exactly(const Context& context, Op op, std::span<Value> values) {
  const auto is_real = [&](size_t side) { return is_floating(dtype_of(values[side])); };
  for (const size_t side : {0, 1}) {
    auto* const number = std::get_if<Scalar>(&values[side]);
    if (number != nullptr && is_real(side) && !is_real(1 - side))
      *number = stand_in(op, *number, side);
  }
  const DType common = common_dtype(values);
  for (const size_t side : {0, 1}) {
    const DType dtype = dtype_of(values[side]);
    if (!is_integer(dtype)) continue;
    if (common == float32 && !is_real(1 - side)) {
      if (is_signed_integer(dtype)) return compare_with_uint64(context, op, values, side);
    } else if (const Scalar* number = weak(values[side])) {
      if (is_integer(common) && !core::fits(*number, common)) values[side] = infinity_like(*number);
    } else if (common == float32 && size_of(dtype) >= 4) {
      // A float that is still a scalar is infinite or NaN.
      if (std::holds_alternative<View>(values[1 - side]))
        return compare_with_floats(context, op, values, side);
    }
  }
  return std::nullopt;
}

}  // namespace tilewright::expression
