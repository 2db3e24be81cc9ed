#include "tuner/measure/check/reference.hpp"

#include <array>
#include <cmath>

#include <fmt/core.h>
#include <tilewright/error.hpp>

#include "core/element.hpp"
#include "support/trigonometry.hpp"

namespace tilewright::tuner::device_check {
namespace {

using expression::Op;

// clang-format off

/// The operators that are the same for every dtype.
template <class T>
T common_reference(Op op, T a, T b) {
  switch (op) {
    case Op::where:         return a != 0 ? b : a;
    case Op::positive:      return a;
    case Op::sign:          return a > 0 ? 1 : a == 0 ? 0 : -1;
    case Op::maximum:       return std::max(a, b);
    case Op::minimum:       return std::min(a, b);
    case Op::equal:         return a == b;
    case Op::not_equal:     return a != b;
    case Op::less:          return a < b;
    case Op::less_equal:    return a <= b;
    case Op::greater:       return a > b;
    case Op::greater_equal: return a >= b;
    default:
      throw Error(fmt::format("the host has no reference for {}", operator_of(op).name));
  }
}

/// Whether Python's quotient is one below C's.
template <class T>
bool floors(T remainder, T divisor) { return remainder != 0 && (remainder > 0) != (divisor > 0); }

uint64_t power(uint64_t base, uint64_t exponent) {
  if (exponent == 0) return 1;
  return power(base * base, exponent / 2) * (exponent % 2 == 1 ? base : 1);
}

uint64_t philox(uint64_t place, uint64_t key) {
  std::array<uint32_t, 4> words{static_cast<uint32_t>(place >> 2), static_cast<uint32_t>(place >> 34)};
  for (uint32_t round = 0; round < 10; ++round) {
    const uint64_t first = uint64_t{0xd2511f53} * words[0];
    const uint64_t second = uint64_t{0xcd9e8d57} * words[2];
    words = {static_cast<uint32_t>(second >> 32 ^ words[1] ^ (key + round * 0x9e3779b9)),
             static_cast<uint32_t>(second),
             static_cast<uint32_t>(first >> 32 ^ words[3] ^ ((key >> 32) + round * 0xbb67ae85)),
             static_cast<uint32_t>(first)};
  }
  return words[place % 4];
}

/// Modulo 2^64. `T` is int64_t or uint64_t.
template <class T>
uint64_t wrapped_reference(Op op, T a, T b, DType dtype) {
  const uint64_t x = a;
  const uint64_t y = b;
  const bool shifts_all_out = y >= 8 * size_of(dtype);
  const bool by_minus_one = std::is_signed_v<T> && y == ~uint64_t{0};
  const T rest = b == 0 || by_minus_one ? 0 : a % b;
  switch (op) {
    case Op::floor: case Op::ceil: case Op::trunc: return x;
    case Op::negative:     return -x;
    case Op::abs:          return a > 0 ? x : -x;
    case Op::square:       return x * x;
    case Op::reciprocal:   return a == 0 ? 0 : 1 / a;
    case Op::logical_not:  return a == 0;
    case Op::invert:       return dtype == boolean ? x ^ 1 : ~x;
    case Op::add:          return x + y;
    case Op::subtract:     return x - y;
    case Op::multiply:     return x * y;
    case Op::floor_divide: return b == 0 ? 0 : by_minus_one ? -x : a / b - floors(rest, b);
    case Op::remainder:    return floors(rest, b) ? rest + b : rest;
    case Op::fmod:         return rest;
    case Op::pow:          return power(x, std::max<T>(b, 0));
    case Op::logical_and: case Op::bitwise_and: return x & y;
    case Op::logical_or:  case Op::bitwise_or:  return x | y;
    case Op::logical_xor: case Op::bitwise_xor: return x ^ y;
    case Op::left_shift:   return shifts_all_out ? 0 : x << y;
    case Op::right_shift:  return shifts_all_out ? a >> 63 >> 1 : a >> y;
    case Op::philox:       return philox(x, y);
    default:               return common_reference(op, a, b);
  }
}

long double floored_quotient(long double a, long double b) {
  if (b == 0) return a / b;
  const long double rest = std::fmod(a, b);
  return std::copysign(std::rint((a - rest) / b) - floors(rest, b), a / b);
}

double floored_remainder(double a, double b) {
  const double rest = std::fmod(a, b);
  return rest == 0 ? std::copysign(0, b) : floors(rest, b) ? rest + b : rest;
}

}  // namespace

long double float_reference(Op op, double a, double b) {
  if (std::isnan(a) && op == Op::sign) return a;
  if (std::isunordered(a, b) && (op == Op::maximum || op == Op::minimum)) return NAN;
  const long double x = a;
  const long double y = b;
  switch (op) {
    case Op::negative:     return -a;
    case Op::abs:          return std::abs(a);
    case Op::square:       return a * a;
    case Op::reciprocal:   return 1 / a;
    case Op::sqrt:         return std::sqrt(a);
    case Op::cbrt:         return std::cbrt(x);
    case Op::exp:          return std::exp(x);
    case Op::exp2:         return std::exp2(x);
    case Op::expm1:        return std::expm1(x);
    case Op::log:          return std::log(x);
    case Op::log2:         return std::log2(x);
    case Op::log10:        return std::log10(x);
    case Op::log1p:        return std::log1p(x);
    case Op::sin:          return support::sine(a);
    case Op::cos:          return support::cosine(a);
    case Op::tan:          return support::tangent(a);
    case Op::arcsin:       return std::asin(x);
    case Op::arccos:       return std::acos(x);
    case Op::arctan:       return std::atan(x);
    case Op::sinh:         return std::sinh(x);
    case Op::cosh:         return std::cosh(x);
    case Op::tanh:         return std::tanh(x);
    case Op::arcsinh:      return std::asinh(x);
    case Op::arccosh:      return std::acosh(x);
    case Op::arctanh:      return std::atanh(x);
    case Op::erf:          return std::erf(x);
    case Op::floor:        return std::floor(a);
    case Op::ceil:         return std::ceil(a);
    case Op::trunc:        return std::trunc(a);
    case Op::rint:         return std::rint(a);
    case Op::isnan:        return std::isnan(a);
    case Op::isinf:        return std::isinf(a);
    case Op::isfinite:     return std::isfinite(a);
    case Op::signbit:      return std::signbit(a);
    case Op::add:          return a + b;
    case Op::subtract:     return a - b;
    case Op::multiply:     return a * b;
    case Op::divide:       return a / b;
    case Op::floor_divide: return floored_quotient(x, y);
    case Op::remainder:    return floored_remainder(a, b);
    case Op::fmod:         return std::fmod(a, b);
    case Op::pow:          return std::pow(x, y);
    case Op::arctan2:      return std::atan2(x, y);
    case Op::hypot:        return std::hypot(x, y);
    case Op::copysign:     return std::copysign(a, b);
    default:               return common_reference(op, a, b);
  }
}

// clang-format on

Scalar integer_reference(Op op, const Scalar& a, const Scalar& b) {
  const DType dtype = a.dtype().value();
  return core::converted(is_signed_integer(dtype)
                             ? wrapped_reference(op, a.as<int64_t>(), b.as<int64_t>(), dtype)
                             : wrapped_reference(op, a.as<uint64_t>(), b.as<uint64_t>(), dtype),
                         dtype);
}

}  // namespace tilewright::tuner::device_check
