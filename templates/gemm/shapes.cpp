#include "templates/gemm/shapes.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "templates/common/shapes.hpp"
#include "templates/gemm/sizes.hpp"

namespace tilewright::kernels {
namespace {

using Ranges = std::array<Range, 3>;

/// In these three, `side` is that of a large square product.
ProductSizes draw_single(Random& random, size_t index, double side) {
  const Range large{side / 2, side};
  const Range medium{side / 10, side / 2};
  const Range broad{std::max(side / 8, 600.0), std::max(side, 3000.0)};
  const Range thin{8, 192};
  const std::array<Ranges, 11> kinds{{
      {medium, medium, medium},
      {thin, broad, broad},
      {large, large, large},
      {Range{16, 96}, Range{16, 96}, Range{4096, 100000}},  // Long K.
      {broad, broad, thin},                                 // Short K.
      {broad, thin, broad},
      {Range{96, 512}, Range{96, 512}, Range{96, 1024}},
      {Range{side / 20, 2 * side}, medium, medium},
      {Range{8, 128}, Range{8, 128}, Range{8, 256}},  // Tiny.
      {thin, broad, broad},
      {Range{96, side / 8 + 96}, Range{96, side / 8 + 96}, Range{side, 16 * side}},
  }};
  const auto& [m, n, k] = kinds[index % kinds.size()];
  const auto extent = [&](Range range) {
    return to_extent(random, draw(random, range), index % 4 == 3);
  };
  return {extent(m), extent(n), extent(k)};
}

/// A network's layer: from a few rows to many, by weights of round sizes.
ProductSizes draw_layer(Random& random, size_t index, double side) {
  const std::array<Range, 4> rows{{{4, 48}, {48, 256}, {256, 2048}, {2048, 16384}}};
  const Range range = rows[index % rows.size()];
  const auto width = [&] {
    return round_up(to_extent(random, draw(random, {side / 8, 3.2 * side}), false), 64);
  };
  for (;;) {
    const ProductSizes sizes{to_extent(random, draw(random, range), index % 5 == 4), width(),
                             width()};
    const auto weights = static_cast<double>(sizes.n * sizes.k);
    if (weights <= 3 * side * side &&
        weights * static_cast<double>(sizes.m) <= std::max(side * side * side, 1e9))
      return sizes;
  }
}

/// The two products of attention, or many small ones.
ProductSizes draw_batch(Random& random, size_t index, double side) {
  const Range length{64, side / 2 + 64};
  const Range head{32, 160};
  const Range small{16, 128};
  const std::array<Ranges, 3> kinds{
      {{length, length, head}, {length, head, length}, {small, small, small}}};
  const auto& [m, n, k] = kinds[index % kinds.size()];
  const auto extent = [&](Range range) { return to_extent(random, draw(random, range), false); };
  ProductSizes sizes{extent(m), extent(n), extent(k)};
  const int64_t largest = std::max({sizes.m * sizes.n, sizes.m * sizes.k, sizes.n * sizes.k});
  sizes.batch =
      extent({4, std::clamp(2 * side * side / static_cast<double>(largest), 4.0, 2048.0)});
  return sizes;
}

}  // namespace

core::Sizes draw_product(Random& random, size_t index, double scale) {
  const double side = 5000 * std::cbrt(scale);
  // Of every eight, four are single products of all kinds, three are layers, and one is a batch.
  if (index % 2 == 0) return draw_single(random, index / 2, side).named();
  if (index % 8 == 7) return draw_batch(random, index / 8, side).named();
  return draw_layer(random, index / 2 - index / 8, side).named();
}

}  // namespace tilewright::kernels
