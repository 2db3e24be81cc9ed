// Random numbers that are the same with every standard library, as its distributions are not.
#pragma once

#include <cmath>
#include <random>

namespace tilewright {

using Random = std::mt19937_64;

/// From 0 up to 1.
inline double uniform(Random& random) { return std::ldexp(random() >> 11, -53); }
inline double uniform(Random& random, double low, double high) {
  return low + (high - low) * uniform(random);
}

}  // namespace tilewright
