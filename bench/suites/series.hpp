/// Inputs for scans and reductions: small whole numbers, whose sums are exact in any order, in
/// float32 too. So results must match the host's bit for bit.
#pragma once

#include <numeric>
#include <vector>

#include "bench/harness/operands.hpp"
#include "support/random.hpp"

namespace bench {

template <class T>
Bytes bytes_of(const std::vector<T>& values) {
  return std::as_bytes(std::span(values));
}

/// An input, and its running sums.
template <class T>
struct Series {
  explicit Series(std::int64_t size) : values(size), sums(size) {
    tw::Random random(5);
    for (T& value : values)
      value = static_cast<T>(static_cast<int>(tw::uniform(random, 0, 17)) - 8);
    std::partial_sum(values.begin(), values.end(), sums.begin());
  }

  Operands operands() const { return {tw::dtype_of<T>(), {bytes_of(values)}, bytes_of(values)}; }

  std::vector<T> values;
  std::vector<T> sums;
};

}  // namespace bench
