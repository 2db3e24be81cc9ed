/// Floats of any dtype in host memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "bench/harness/mode.hpp"

namespace bench {

using Bytes = std::span<const std::byte>;

/// Reads elements that it does not own.
class Elements {
 public:
  Elements(tw::DType dtype, Bytes bytes);

  double operator[](std::int64_t i) const {
    if (short_values_ != nullptr) return short_values_[static_cast<const std::uint16_t*>(data_)[i]];
    return wide_ ? static_cast<const double*>(data_)[i] : static_cast<const float*>(data_)[i];
  }

 private:
  const void* data_;
  bool wide_;
  /// For a 16-bit dtype, the value of each bit pattern.
  const float* short_values_ = nullptr;
};

/// Rounds `value` to the dtype, and makes it element `i`.
void store(tw::DType dtype, std::span<std::byte> bytes, std::int64_t i, double value);

/// The limits of a dtype, named as in `std::numeric_limits`.
struct Limits {
  int digits;
  int max_exponent;

  double epsilon() const;
  double min() const;
  double max() const;
};

Limits limits_of(tw::DType dtype);

}  // namespace bench
