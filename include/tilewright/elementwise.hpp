/// Elementwise functions and operators, with NumPy's names, broadcasting and results.
/// All are lazy, and fuse with each other.
#pragma once

#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include <tilewright/array.hpp>

namespace tilewright {

/// The name of an elementwise function, and how many operands it takes.
struct FunctionInfo {
  std::string_view name;
  std::size_t arity;
};
/// Every function that `Function` knows.
std::vector<FunctionInfo> elementwise_functions();

/// An elementwise function looked up by name, for bindings and interpreters.
class Function {
 public:
  /// Throws ValueError if there is no such function.
  explicit Function(std::string_view name);

  Array operator()(Operand x) const;
  Array operator()(Operand a, Operand b) const;
  /// `target = function(target, value)`, in place. As in NumPy, the result must have the target's
  /// shape and be of no higher kind (bool, unsigned, signed, float) than its dtype.
  void update(const Array& target, Operand value) const;

 private:
  std::uint8_t op_;
};

Array negative(Array x);
Array positive(Array x);
Array abs(Array x);
Array sign(Array x);
Array square(Array x);
Array reciprocal(Array x);
Array sqrt(Array x);
Array cbrt(Array x);
Array exp(Array x);
Array exp2(Array x);
Array expm1(Array x);
Array log(Array x);
Array log2(Array x);
Array log10(Array x);
Array log1p(Array x);
Array sin(Array x);
Array cos(Array x);
Array tan(Array x);
Array arcsin(Array x);
Array arccos(Array x);
Array arctan(Array x);
Array sinh(Array x);
Array cosh(Array x);
Array tanh(Array x);
Array arcsinh(Array x);
Array arccosh(Array x);
Array arctanh(Array x);
Array erf(Array x);
Array floor(Array x);
Array ceil(Array x);
Array trunc(Array x);
Array rint(Array x);
Array isnan(Array x);
Array isinf(Array x);
Array isfinite(Array x);
Array signbit(Array x);
Array logical_not(Array x);
Array invert(Array x);

Array add(Operand a, Operand b);
Array subtract(Operand a, Operand b);
Array multiply(Operand a, Operand b);
Array divide(Operand a, Operand b);
Array floor_divide(Operand a, Operand b);
Array remainder(Operand a, Operand b);
Array fmod(Operand a, Operand b);
Array pow(Operand a, Operand b);
Array maximum(Operand a, Operand b);
Array minimum(Operand a, Operand b);
Array arctan2(Operand a, Operand b);
Array hypot(Operand a, Operand b);
Array copysign(Operand a, Operand b);
Array equal(Operand a, Operand b);
Array not_equal(Operand a, Operand b);
Array less(Operand a, Operand b);
Array less_equal(Operand a, Operand b);
Array greater(Operand a, Operand b);
Array greater_equal(Operand a, Operand b);
Array logical_and(Operand a, Operand b);
Array logical_or(Operand a, Operand b);
Array logical_xor(Operand a, Operand b);
Array bitwise_and(Operand a, Operand b);
Array bitwise_or(Operand a, Operand b);
Array bitwise_xor(Operand a, Operand b);
Array left_shift(Operand a, Operand b);
Array right_shift(Operand a, Operand b);

/// `log(exp(a) + exp(b))`, with no overflow.
Array logaddexp(Operand a, Operand b);
/// The neighbour of `a` on the side of `b`. Throws TypeError unless they are float32 or float64.
Array nextafter(Operand a, Operand b);
/// To so many decimal places. A tie goes to the even neighbour.
Array round(Array x, std::int64_t decimals = 0);
/// Whether `|a - b| <= atol + rtol * |b|`. An infinity is close only to itself.
Array isclose(Operand a, Operand b, double rtol = 1e-5, double atol = 1e-8, bool equal_nan = false);

/// `a` where `condition` is nonzero, else `b`.
Array where(Operand condition, Operand a, Operand b);
/// `minimum(maximum(x, low), high)`.
Array clip(Operand x, Operand low, Operand high);
inline Array clamp(Operand x, Operand low, Operand high) {
  return clip(std::move(x), std::move(low), std::move(high));
}

inline Array operator-(Array x) { return negative(std::move(x)); }
inline Array operator+(Array x) { return positive(std::move(x)); }
inline Array operator~(Array x) { return invert(std::move(x)); }
inline Array operator!(Array x) { return logical_not(std::move(x)); }

inline Array operator+(Operand a, Operand b) { return add(std::move(a), std::move(b)); }
inline Array operator-(Operand a, Operand b) { return subtract(std::move(a), std::move(b)); }
inline Array operator*(Operand a, Operand b) { return multiply(std::move(a), std::move(b)); }
inline Array operator/(Operand a, Operand b) { return divide(std::move(a), std::move(b)); }
inline Array operator%(Operand a, Operand b) { return remainder(std::move(a), std::move(b)); }
inline Array operator&(Operand a, Operand b) { return bitwise_and(std::move(a), std::move(b)); }
inline Array operator|(Operand a, Operand b) { return bitwise_or(std::move(a), std::move(b)); }
inline Array operator^(Operand a, Operand b) { return bitwise_xor(std::move(a), std::move(b)); }
inline Array operator<<(Operand a, Operand b) { return left_shift(std::move(a), std::move(b)); }
inline Array operator>>(Operand a, Operand b) { return right_shift(std::move(a), std::move(b)); }
inline Array operator==(Operand a, Operand b) { return equal(std::move(a), std::move(b)); }
inline Array operator!=(Operand a, Operand b) { return not_equal(std::move(a), std::move(b)); }
inline Array operator<(Operand a, Operand b) { return less(std::move(a), std::move(b)); }
inline Array operator<=(Operand a, Operand b) { return less_equal(std::move(a), std::move(b)); }
inline Array operator>(Operand a, Operand b) { return greater(std::move(a), std::move(b)); }
inline Array operator>=(Operand a, Operand b) { return greater_equal(std::move(a), std::move(b)); }

// In place, by the rule of `Function::update`. `y += 2 * x` is one kernel.
void operator+=(const Array& target, Operand value);
void operator-=(const Array& target, Operand value);
void operator*=(const Array& target, Operand value);
void operator/=(const Array& target, Operand value);
void operator%=(const Array& target, Operand value);
void operator&=(const Array& target, Operand value);
void operator|=(const Array& target, Operand value);
void operator^=(const Array& target, Operand value);
void operator<<=(const Array& target, Operand value);
void operator>>=(const Array& target, Operand value);

}  // namespace tilewright
