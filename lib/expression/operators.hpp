// The table of elementwise operators and reductions: their names, typing and OpenCL C.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include <tilewright/dtype.hpp>

namespace tilewright::expression {

/// In the order of the table.
enum class Op : std::uint8_t {
  // clang-format off
  cast, where,
  negative, positive, abs, sign, square, reciprocal,
  sqrt, cbrt, exp, exp2, expm1, log, log2, log10, log1p,
  sin, cos, tan, arcsin, arccos, arctan, sinh, cosh, tanh, arcsinh, arccosh, arctanh, erf,
  floor, ceil, trunc, rint, isnan, isinf, isfinite, signbit, logical_not, invert,
  add, subtract, multiply, divide, floor_divide, remainder, fmod, pow, maximum, minimum,
  arctan2, hypot, copysign,
  equal, not_equal, less, less_equal, greater, greater_equal,
  logical_and, logical_or, logical_xor,
  bitwise_and, bitwise_or, bitwise_xor, left_shift, right_shift,
  philox,
  // clang-format on
};

/// The dtype that operands are converted to, given the one they promote to.
enum class Typing : std::uint8_t {
  same,
  /// bool becomes int8.
  counting,
  /// Integers become the smallest float that holds them, or float32.
  real,
  /// Integers become float32.
  quotient,
  /// Everything becomes bool.
  truth,
};

/// The bodies are those of a function of `a`, `b` and `c`, where `T` is their type and `U` an
/// unsigned type, at least as wide as T and int, in which overflow is defined. Where a body is
/// empty the operator refuses that kind of dtype.
struct Operator {
  Op op;
  std::string_view name;
  std::size_t arity;
  Typing typing;
  bool gives_bool = false;
  std::string_view floats{};
  std::string_view signed_integers{};
  std::string_view unsigned_integers{};
  std::string_view booleans{};
  /// In place of `floats`: an OpenCL function that takes whole vectors.
  std::string_view builtin{};

  std::string_view body(DType dtype) const;
  bool accepts(DType dtype) const { return !body(dtype).empty() || uses_builtin(dtype); }
  bool uses_builtin(DType dtype) const { return is_floating(dtype) && !builtin.empty(); }
  /// Whether it takes longer than loading its result would.
  bool is_slow(DType dtype) const { return uses_builtin(dtype) || op == Op::philox; }
};

std::span<const Operator> operators();
inline const Operator& operator_of(Op op) { return operators()[static_cast<std::size_t>(op)]; }
/// Throws ValueError.
const Operator& find_operator(std::string_view name);

}  // namespace tilewright::expression
