#include "core/element.hpp"

#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

#include "core/dtypes.hpp"
#include "support/arithmetic.hpp"

namespace tilewright::core {
namespace {

/// A 16-bit float: a sign, an exponent, and this many bits of fraction.
struct ShortFloat {
  int fraction_bits;

  int bias() const { return (1 << (14 - fraction_bits)) - 1; }
  int infinity() const { return (2 * bias() + 1) << fraction_bits; }

  double decode(std::uint16_t bits) const {
    const int magnitude = bits & 0x7fff;
    const int exponent = std::max(magnitude >> fraction_bits, 1);
    const int digits = magnitude - ((exponent - 1) << fraction_bits);
    const double value = magnitude > infinity() ? std::numeric_limits<double>::quiet_NaN()
                         : magnitude == infinity()
                             ? std::numeric_limits<double>::infinity()
                             : std::ldexp(digits, exponent - bias() - fraction_bits);
    return bits & 0x8000 ? -value : value;
  }

  std::uint16_t encode(double value) const {
    const int sign = std::signbit(value) ? 0x8000 : 0;
    if (std::isnan(value)) return 0x7fff;
    if (std::abs(value) >= std::ldexp(2, bias())) return sign | infinity();
    const int exponent = std::max(value == 0 ? 0 : std::ilogb(value) + bias(), 1);
    // Rounding up carries into the exponent, and from the largest value into infinity.
    const double digits =
        std::nearbyint(std::ldexp(std::abs(value), fraction_bits + bias() - exponent));
    return sign | (((exponent - 1) << fraction_bits) + static_cast<int>(digits));
  }
};

ShortFloat short_float(DType dtype) { return {info_of(dtype).fraction_bits}; }

template <class T>
T read(const void* source) {
  T value;
  std::memcpy(&value, source, sizeof value);
  return value;
}

template <class T>
void write(T value, void* destination) {
  std::memcpy(destination, &value, sizeof value);
}

uint64_t wrapped_integer(const Scalar& value) {
  if (!std::holds_alternative<double>(value.value())) return value.as<uint64_t>();
  if (fits(value, int64)) return value.as<int64_t>();
  return fits(value, uint64) ? value.as<uint64_t>() : 0;
}

/// The value as a double that rounds to a 16-bit float as the value itself does. The digits that a
/// long integer loses leave a mark in the last one kept, so that it does not become a tie.
double without_false_tie(const Scalar& value) {
  const auto nearest = value.as<double>();
  if (std::holds_alternative<double>(value.value()) || std::abs(nearest) < 0x1p53) return nearest;
  constexpr uint64_t lost = (1 << 11) - 1;
  const auto bits = value.as<uint64_t>();
  const uint64_t size = nearest < 0 ? -bits : bits;
  return std::copysign(static_cast<double>((size | ((size & lost) + lost)) & ~lost), nearest);
}

}  // namespace

Scalar load_element(DType dtype, const void* source) {
  switch (dtype) {
    case boolean:
      return {read<std::uint8_t>(source) != 0, dtype};
    case int8:
      return {read<std::int8_t>(source), dtype};
    case int16:
      return {read<std::int16_t>(source), dtype};
    case int32:
      return {read<std::int32_t>(source), dtype};
    case int64:
      return {read<std::int64_t>(source), dtype};
    case uint8:
      return {read<std::uint8_t>(source), dtype};
    case uint16:
      return {read<std::uint16_t>(source), dtype};
    case uint32:
      return {read<std::uint32_t>(source), dtype};
    case uint64:
      return {read<std::uint64_t>(source), dtype};
    case float32:
      return {read<float>(source), dtype};
    case float64:
      return {read<double>(source), dtype};
    default:
      return {short_float(dtype).decode(read<std::uint16_t>(source)), dtype};
  }
}

void store_element(DType dtype, const Scalar& value, void* destination) {
  static_assert(std::endian::native == std::endian::little);
  if (dtype == float32) return write(value.as<float>(), destination);
  if (dtype == float64) return write(value.as<double>(), destination);
  if (dtype == boolean) return write(value.as<bool>(), destination);
  if (is_floating(dtype))
    return write(short_float(dtype).encode(without_false_tie(value)), destination);
  const uint64_t bits = wrapped_integer(value);
  std::memcpy(destination, &bits, size_of(dtype));
}

Scalar converted(const Scalar& value, DType dtype) {
  uint64_t bits = 0;
  store_element(dtype, value, &bits);
  return load_element(dtype, &bits);
}

bool fits(const Scalar& value, DType integer) {
  const bool is_signed = is_signed_integer(integer);
  const int bits = 8 * static_cast<int>(size_of(integer)) - (is_signed ? 1 : 0);
  if (const auto* real = std::get_if<double>(&value.value())) {
    const double limit = std::ldexp(1, bits);
    return std::trunc(*real) < limit && std::trunc(*real) >= (is_signed ? -limit : 0);
  }
  const uint64_t largest = ~uint64_t{0} >> (64 - bits);
  const bool negative = value.as<double>() < 0;
  return negative ? is_signed && ~value.as<uint64_t>() <= largest : value.as<uint64_t>() <= largest;
}

DType natural_dtype(const Scalar& value) {
  if (value.dtype()) return *value.dtype();
  if (std::holds_alternative<bool>(value.value())) return boolean;
  if (std::holds_alternative<double>(value.value())) return float32;
  return fits(value, int64) ? int64 : uint64;
}

}  // namespace tilewright::core
