// How long units/tma.cl takes, and so how it should split K.
#pragma once

#include "templates/gemm/shares.hpp"

namespace tilewright::kernels {

/// A way to share the product out, and where its microseconds would go. The rates were measured on
/// an H200; a profile's selector fits a factor to each part.
struct Estimate {
  Shares shares;
  bool is_one_kernel;
  /// The busiest compute unit's, for its slabs and for the ends of its tiles.
  double slabs;
  double tiles;
  /// For moving each array through memory once, which overlaps with those two.
  double memory;
  /// For saving and adding the ways.
  double ways;

  /// The longer of what overlaps, and a little more where the two are alike.
  double total() const;
};

/// As `split_k` says, or else with the tiles of the last wave split into the number of ways that
/// should end soonest.
Estimate best_estimate(const Setting& setting, const Tiling& tiling);

}  // namespace tilewright::kernels
