// Arithmetic on 64 bits that gives nothing where it would overflow.
#pragma once

#include <cstdint>
#include <optional>

namespace tilewright {

constexpr std::optional<std::int64_t> checked_sum(std::int64_t a, std::int64_t b) {
  if (b > 0 ? a > INT64_MAX - b : a < INT64_MIN - b) return std::nullopt;
  return a + b;
}

constexpr std::optional<std::int64_t> checked_difference(std::int64_t a, std::int64_t b) {
  if (b < 0 ? a > INT64_MAX + b : a < INT64_MIN + b) return std::nullopt;
  return a - b;
}

constexpr std::optional<std::int64_t> checked_product(std::int64_t a, std::int64_t b) {
  // The usual case needs no division.
  if (a == static_cast<std::int32_t>(a) && b == static_cast<std::int32_t>(b)) return a * b;
  if (a == 0 || b == 0) return 0;
  const bool overflows = a > 0 ? (b > 0 ? a > INT64_MAX / b : b < INT64_MIN / a)
                               : (b > 0 ? a < INT64_MIN / b : a < INT64_MAX / b);
  if (overflows) return std::nullopt;
  return a * b;
}

}  // namespace tilewright
