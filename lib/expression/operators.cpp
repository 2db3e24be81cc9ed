#include "expression/operators.hpp"

#include <array>

#include <fmt/core.h>
#include <tilewright/error.hpp>

namespace tilewright::expression {
namespace {

using Text = std::string_view;
using enum Typing;

constexpr Operator math(Op op, Text name, Text builtin, size_t arity = 1) {
  return {op, name, arity, real, false, "", "", "", "", builtin};
}
constexpr Operator rounding(Op op, Text name) {
  return {op, name, 1, same, false, "", "return a;", "return a;", "return a;", name};
}
constexpr Operator test(Op op, Text name, Text body) { return {op, name, 1, real, true, body}; }
constexpr Operator comparison(Op op, Text name, Text body) {
  return {op, name, 2, same, true, body, body, body, body};
}
constexpr Operator logical(Op op, Text name, size_t arity, Text body) {
  return {op, name, arity, truth, true, "", "", "", body};
}
constexpr Operator bitwise(Op op, Text name, Text body) {
  return {op, name, 2, same, false, "", body, body, body};
}
/// Signed and unsigned integers share a body.
constexpr Operator arithmetic(Op op, Text name, size_t arity, Typing typing, Text floats,
                              Text integers, Text booleans = "") {
  return {op, name, arity, typing, false, floats, integers, integers, booleans};
}

constexpr Text choose = "return a ? b : c;";

// Python's division: the quotient is floored, and the remainder has the divisor's sign. Dividing
// an integer by 0, or the lowest one by -1, would kill the process on a CPU.
constexpr Text float_floor_divide =
    "if (b == 0) return a / b; T r = fmod(a, b); T q = (a - r) / b; "
    "if (r != 0 && (r < 0) != (b < 0)) q -= 1; "
    "if (q == 0) return copysign((T)0, a / b); T f = floor(q); return q - f > 0.5f ? f + 1 : f;";
constexpr Text signed_floor_divide =
    "if (b == 0) return 0; if (b == -1) return -(U)a; "
    "return a / b - (a % b != 0 && (a < 0) != (b < 0));";
constexpr Text float_remainder =
    "T r = fmod(a, b); return r == 0 ? copysign((T)0, b) : (r < 0) != (b < 0) ? r + b : r;";
constexpr Text signed_remainder =
    "if (b == 0 || b == -1) return 0; T r = a % b; return r != 0 && (r < 0) != (b < 0) ? r + b : "
    "r;";
constexpr Text unsigned_remainder = "return b == 0 ? 0 : a % b;";
constexpr Text integer_pow =
    "if (b < 0) return a == 1 || (a == -1 && !(b & 1)) ? 1 : a == -1 ? -1 : 0; "
    "U r = 1; for (U x = a, n = b; n != 0; n >>= 1, x *= x) { if (n & 1) r *= x; } return r;";

// clang-format off
constexpr std::array table{
    Operator{Op::cast, "astype", 1, same},  // Written by the code generator.
    Operator{Op::where, "where", 3, same, false, choose, choose, choose, choose},
    arithmetic(Op::negative, "negative", 1, same, "return -a;", "return -(U)a;"),
    arithmetic(Op::positive, "positive", 1, same, "return a;", "return a;"),
    Operator{Op::abs, "abs", 1, same, false,
             "return fabs(a);", "return a < 0 ? -(U)a : a;", "return a;", "return a;"},
    arithmetic(Op::sign, "sign", 1, same,
               "return a != a ? a : (T)((a > 0) - (a < 0));", "return (a > 0) - (a < 0);"),
    arithmetic(Op::square, "square", 1, counting, "return a * a;", "return (U)a * (U)a;"),
    Operator{Op::reciprocal, "reciprocal", 1, counting, false,
             "return 1 / a;", "return a == 1 || a == -1 ? a : 0;", "return a == 1;"},
    math(Op::sqrt, "sqrt", "sqrt"),
    math(Op::cbrt, "cbrt", "cbrt"),
    math(Op::exp, "exp", "exp"),
    math(Op::exp2, "exp2", "exp2"),
    math(Op::expm1, "expm1", "expm1"),
    math(Op::log, "log", "log"),
    math(Op::log2, "log2", "log2"),
    math(Op::log10, "log10", "log10"),
    math(Op::log1p, "log1p", "log1p"),
    math(Op::sin, "sin", "sin"),
    math(Op::cos, "cos", "cos"),
    math(Op::tan, "tan", "tan"),
    math(Op::arcsin, "arcsin", "asin"),
    math(Op::arccos, "arccos", "acos"),
    math(Op::arctan, "arctan", "atan"),
    math(Op::sinh, "sinh", "sinh"),
    math(Op::cosh, "cosh", "cosh"),
    math(Op::tanh, "tanh", "tanh"),
    math(Op::arcsinh, "arcsinh", "asinh"),
    math(Op::arccosh, "arccosh", "acosh"),
    math(Op::arctanh, "arctanh", "atanh"),
    math(Op::erf, "erf", "erf"),
    rounding(Op::floor, "floor"),
    rounding(Op::ceil, "ceil"),
    rounding(Op::trunc, "trunc"),
    math(Op::rint, "rint", "rint"),
    test(Op::isnan, "isnan", "return a != a;"),
    test(Op::isinf, "isinf", "return fabs(a) == INFINITY;"),
    test(Op::isfinite, "isfinite", "return fabs(a) < INFINITY;"),
    test(Op::signbit, "signbit", "return signbit(a) != 0;"),
    logical(Op::logical_not, "logical_not", 1, "return !a;"),
    arithmetic(Op::invert, "invert", 1, same, "", "return ~a;", "return !a;"),
    arithmetic(Op::add, "add", 2, same, "return a + b;", "return (U)a + (U)b;", "return a | b;"),
    arithmetic(Op::subtract, "subtract", 2, same, "return a - b;", "return (U)a - (U)b;"),
    arithmetic(Op::multiply, "multiply", 2, same,
               "return a * b;", "return (U)a * (U)b;", "return a & b;"),
    Operator{Op::divide, "divide", 2, quotient, false, "return a / b;"},
    Operator{Op::floor_divide, "floor_divide", 2, counting, false,
             float_floor_divide, signed_floor_divide, "return b == 0 ? 0 : a / b;"},
    Operator{Op::remainder, "remainder", 2, counting, false,
             float_remainder, signed_remainder, unsigned_remainder},
    Operator{Op::fmod, "fmod", 2, counting, false,
             "", "return b == 0 || b == -1 ? 0 : a % b;", unsigned_remainder, "", "fmod"},
    Operator{Op::pow, "pow", 2, counting, false, "", integer_pow, integer_pow, "", "pow"},
    arithmetic(Op::maximum, "maximum", 2, same,
               "return (a > b) | (a != a) ? a : b;", "return GREATER(a, b);", "return a | b;"),
    arithmetic(Op::minimum, "minimum", 2, same,
               "return (a < b) | (a != a) ? a : b;", "return LESSER(a, b);", "return a & b;"),
    math(Op::arctan2, "arctan2", "atan2", 2),
    math(Op::hypot, "hypot", "hypot", 2),
    math(Op::copysign, "copysign", "copysign", 2),
    comparison(Op::equal, "equal", "return a == b;"),
    comparison(Op::not_equal, "not_equal", "return a != b;"),
    comparison(Op::less, "less", "return a < b;"),
    comparison(Op::less_equal, "less_equal", "return a <= b;"),
    comparison(Op::greater, "greater", "return a > b;"),
    comparison(Op::greater_equal, "greater_equal", "return a >= b;"),
    logical(Op::logical_and, "logical_and", 2, "return a & b;"),
    logical(Op::logical_or, "logical_or", 2, "return a | b;"),
    logical(Op::logical_xor, "logical_xor", 2, "return a ^ b;"),
    bitwise(Op::bitwise_and, "bitwise_and", "return a & b;"),
    bitwise(Op::bitwise_or, "bitwise_or", "return a | b;"),
    bitwise(Op::bitwise_xor, "bitwise_xor", "return a ^ b;"),
    arithmetic(Op::left_shift, "left_shift", 2, counting,
               "", "return (U)b < 8 * sizeof(T) ? (U)a << b : 0;"),
    arithmetic(Op::right_shift, "right_shift", 2, counting,
               "", "return (U)b < 8 * sizeof(T) ? a >> b : a < 0 ? -1 : 0;"),
    // Word number `a` of the random sequence with the key `b`. The code generator takes it
    // from codegen/philox.cl.
    Operator{Op::philox, "philox", 2, same, false, "", "", "PHILOX"},
};
// clang-format on

constexpr bool in_order() {
  for (size_t row = 0; row < table.size(); ++row) {
    if (table[row].op != static_cast<Op>(row)) return false;
  }
  return true;
}
static_assert(in_order(), "the table's rows must stand in the order of Op");

}  // namespace

std::string_view Operator::body(DType dtype) const {
  if (is_floating(dtype)) return floats;
  if (dtype == boolean) return booleans;
  return is_signed_integer(dtype) ? signed_integers : unsigned_integers;
}

std::span<const Operator> operators() { return table; }

const Operator& find_operator(std::string_view name) {
  for (const Operator& row : table) {
    if (row.name == name && row.op != Op::cast) return row;
  }
  throw ValueError(fmt::format("there is no elementwise function '{}'", name));
}

}  // namespace tilewright::expression
