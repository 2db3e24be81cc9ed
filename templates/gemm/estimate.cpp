#include "templates/gemm/estimate.hpp"

#include <algorithm>
#include <cmath>

#include "templates/gemm/units.hpp"

namespace tilewright::kernels {
namespace {

using namespace units;

Estimate estimate(const Setting& s, const Tiling& tiling, const Shares& shares) {
  const auto [m, n, k, batch] = product_sizes(s.problem.sizes);
  const auto real = [](int64_t count) { return static_cast<double>(count); };
  const int64_t whole_rounds = ceil_div(shares.whole, s.device.compute_units);
  const int64_t split_rounds = ceil_div(shares.split * shares.ways, s.device.compute_units);
  const int64_t slabs =
      whole_rounds * ceil_div(k, tiling.slab) + split_rounds * shares.way_depth / tiling.slab;
  const double area = real(tiling.m * tiling.n);
  const double lines = real(std::min(m, tiling.m) + std::min(n, tiling.n));
  // The units' rate, that of the way from the cache, or the latency of one slab's instructions.
  const double for_slab = std::max({area / 58e3 + lines / 5e3, lines * line_bytes / 130e3, 0.13});
  Estimate result{shares,
                  true,
                  real(slabs) * for_slab,
                  real(whole_rounds + split_rounds) * (0.1 + area / 50e3),
                  real(batch) * (real(m + n) * real(k) + real(m) * real(n)) *
                      real(element_bytes(s.problem)) / 3.6e6,
                  0};
  if (shares.split == 0) return result;
  const double saved = real(shares.ways * 4) * real(std::min(round_up(m, 16), tiling.m) *
                                                    std::min(round_up(n, 16), tiling.n));
  const double by_last = 1.2 + 0.1 * real(shares.ways) + saved / 120e3;
  const double by_second_kernel = 3.2 + real(shares.split) * saved / 3e6;
  result.is_one_kernel = by_last * real(split_rounds) < by_second_kernel;
  result.ways = std::min(by_last * real(split_rounds), by_second_kernel);
  return result;
}

}  // namespace

double Estimate::total() const {
  return std::pow(std::pow(slabs + tiles, 8) + std::pow(memory, 8), 0.125) + ways;
}

Estimate best_estimate(const Setting& s, const Tiling& tiling) {
  const int64_t tiles = count_tiles(s.problem.sizes, tiling);
  const int64_t wave = s.device.compute_units;
  Estimate best =
      estimate(s, tiling, split_tiles(s, tiling, tiles, std::max<int64_t>(s["split_k"], 1)));
  if (s["split_k"] > 0 || tiles % wave == 0) return best;
  const int64_t most =
      std::min(2 * wave / (tiles % wave), ceil_div(s.problem.sizes["K"], tiling.slab));
  for (int64_t ways = most; ways > 1; --ways) {
    const Estimate other = estimate(s, tiling, split_tiles(s, tiling, tiles % wave, ways));
    if (other.total() < best.total()) best = other;
  }
  return best;
}

}  // namespace tilewright::kernels
