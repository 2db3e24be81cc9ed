// The public elementwise functions: each names its row in the table of operators.
#include <tilewright/elementwise.hpp>

#include "expression/operators.hpp"
#include "ops/apply.hpp"

namespace tilewright {

using expression::Op;
using runtime::apply;
using runtime::update;

std::vector<FunctionInfo> elementwise_functions() {
  std::vector<FunctionInfo> functions;
  for (const auto& row : expression::operators()) {
    if (row.op != Op::cast && row.op != Op::where && row.op != Op::philox)
      functions.push_back({row.name, row.arity});
  }
  return functions;
}

Function::Function(std::string_view name)
    : op_(static_cast<std::uint8_t>(expression::find_operator(name).op)) {}
Array Function::operator()(Operand x) const { return apply(static_cast<Op>(op_), x); }
Array Function::operator()(Operand a, Operand b) const { return apply(static_cast<Op>(op_), a, b); }
void Function::update(const Array& target, Operand value) const {
  runtime::update(static_cast<Op>(op_), target, value);
}

Array negative(Array x) { return apply(Op::negative, x); }
Array positive(Array x) { return apply(Op::positive, x); }
Array abs(Array x) { return apply(Op::abs, x); }
Array sign(Array x) { return apply(Op::sign, x); }
Array square(Array x) { return apply(Op::square, x); }
Array reciprocal(Array x) { return apply(Op::reciprocal, x); }
Array sqrt(Array x) { return apply(Op::sqrt, x); }
Array cbrt(Array x) { return apply(Op::cbrt, x); }
Array exp(Array x) { return apply(Op::exp, x); }
Array exp2(Array x) { return apply(Op::exp2, x); }
Array expm1(Array x) { return apply(Op::expm1, x); }
Array log(Array x) { return apply(Op::log, x); }
Array log2(Array x) { return apply(Op::log2, x); }
Array log10(Array x) { return apply(Op::log10, x); }
Array log1p(Array x) { return apply(Op::log1p, x); }
Array sin(Array x) { return apply(Op::sin, x); }
Array cos(Array x) { return apply(Op::cos, x); }
Array tan(Array x) { return apply(Op::tan, x); }
Array arcsin(Array x) { return apply(Op::arcsin, x); }
Array arccos(Array x) { return apply(Op::arccos, x); }
Array arctan(Array x) { return apply(Op::arctan, x); }
Array sinh(Array x) { return apply(Op::sinh, x); }
Array cosh(Array x) { return apply(Op::cosh, x); }
Array tanh(Array x) { return apply(Op::tanh, x); }
Array arcsinh(Array x) { return apply(Op::arcsinh, x); }
Array arccosh(Array x) { return apply(Op::arccosh, x); }
Array arctanh(Array x) { return apply(Op::arctanh, x); }
Array erf(Array x) { return apply(Op::erf, x); }
Array floor(Array x) { return apply(Op::floor, x); }
Array ceil(Array x) { return apply(Op::ceil, x); }
Array trunc(Array x) { return apply(Op::trunc, x); }
Array rint(Array x) { return apply(Op::rint, x); }
Array isnan(Array x) { return apply(Op::isnan, x); }
Array isinf(Array x) { return apply(Op::isinf, x); }
Array isfinite(Array x) { return apply(Op::isfinite, x); }
Array signbit(Array x) { return apply(Op::signbit, x); }
Array logical_not(Array x) { return apply(Op::logical_not, x); }
Array invert(Array x) { return apply(Op::invert, x); }

Array add(Operand a, Operand b) { return apply(Op::add, a, b); }
Array subtract(Operand a, Operand b) { return apply(Op::subtract, a, b); }
Array multiply(Operand a, Operand b) { return apply(Op::multiply, a, b); }
Array divide(Operand a, Operand b) { return apply(Op::divide, a, b); }
Array floor_divide(Operand a, Operand b) { return apply(Op::floor_divide, a, b); }
Array remainder(Operand a, Operand b) { return apply(Op::remainder, a, b); }
Array fmod(Operand a, Operand b) { return apply(Op::fmod, a, b); }
Array pow(Operand a, Operand b) { return apply(Op::pow, a, b); }
Array maximum(Operand a, Operand b) { return apply(Op::maximum, a, b); }
Array minimum(Operand a, Operand b) { return apply(Op::minimum, a, b); }
Array arctan2(Operand a, Operand b) { return apply(Op::arctan2, a, b); }
Array hypot(Operand a, Operand b) { return apply(Op::hypot, a, b); }
Array copysign(Operand a, Operand b) { return apply(Op::copysign, a, b); }
Array equal(Operand a, Operand b) { return apply(Op::equal, a, b); }
Array not_equal(Operand a, Operand b) { return apply(Op::not_equal, a, b); }
Array less(Operand a, Operand b) { return apply(Op::less, a, b); }
Array less_equal(Operand a, Operand b) { return apply(Op::less_equal, a, b); }
Array greater(Operand a, Operand b) { return apply(Op::greater, a, b); }
Array greater_equal(Operand a, Operand b) { return apply(Op::greater_equal, a, b); }
Array logical_and(Operand a, Operand b) { return apply(Op::logical_and, a, b); }
Array logical_or(Operand a, Operand b) { return apply(Op::logical_or, a, b); }
Array logical_xor(Operand a, Operand b) { return apply(Op::logical_xor, a, b); }
Array bitwise_and(Operand a, Operand b) { return apply(Op::bitwise_and, a, b); }
Array bitwise_or(Operand a, Operand b) { return apply(Op::bitwise_or, a, b); }
Array bitwise_xor(Operand a, Operand b) { return apply(Op::bitwise_xor, a, b); }
Array left_shift(Operand a, Operand b) { return apply(Op::left_shift, a, b); }
Array right_shift(Operand a, Operand b) { return apply(Op::right_shift, a, b); }

Array where(Operand condition, Operand a, Operand b) { return apply(Op::where, condition, a, b); }
Array clip(Operand x, Operand low, Operand high) {
  return minimum(maximum(std::move(x), std::move(low)), std::move(high));
}

void operator+=(const Array& target, Operand value) { update(Op::add, target, value); }
void operator-=(const Array& target, Operand value) { update(Op::subtract, target, value); }
void operator*=(const Array& target, Operand value) { update(Op::multiply, target, value); }
void operator/=(const Array& target, Operand value) { update(Op::divide, target, value); }
void operator%=(const Array& target, Operand value) { update(Op::remainder, target, value); }
void operator&=(const Array& target, Operand value) { update(Op::bitwise_and, target, value); }
void operator|=(const Array& target, Operand value) { update(Op::bitwise_or, target, value); }
void operator^=(const Array& target, Operand value) { update(Op::bitwise_xor, target, value); }
void operator<<=(const Array& target, Operand value) { update(Op::left_shift, target, value); }
void operator>>=(const Array& target, Operand value) { update(Op::right_shift, target, value); }

}  // namespace tilewright
