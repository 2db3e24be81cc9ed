// Small integer helpers.
#pragma once

#include <cstdint>

namespace tilewright {

using std::int64_t;
using std::size_t;
using std::uint64_t;

constexpr int64_t ceil_div(int64_t a, int64_t b) { return (a + b - 1) / b; }
constexpr int64_t round_up(int64_t a, int64_t multiple) { return ceil_div(a, multiple) * multiple; }
constexpr bool is_power_of_two(int64_t a) { return a > 0 && (a & (a - 1)) == 0; }

/// The least power of two that is at least `a`.
constexpr int64_t ceil_power_of_two(int64_t a) {
  int64_t power = 1;
  while (power < a) power *= 2;
  return power;
}

/// The greatest power of two that is at most `a`, and at least 1.
constexpr int64_t floor_power_of_two(int64_t a) { return a < 1 ? 1 : ceil_power_of_two(a + 1) / 2; }

}  // namespace tilewright
