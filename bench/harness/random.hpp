/// Random numbers that are cheap, and the same in every run and with every standard library.
#pragma once

#include <cstdint>

namespace bench {

/// The high bits of a 64-bit linear congruential generator, with Knuth's constants.
class Random {
 public:
  explicit Random(std::uint64_t state) : state_(state) {}

  /// In [low, high).
  double uniform(double low, double high) {
    state_ = state_ * 6364136223846793005U + 1442695040888963407U;
    return low + (high - low) * static_cast<double>(state_ >> 11) * 0x1p-53;
  }

 private:
  std::uint64_t state_;
};

}  // namespace bench
