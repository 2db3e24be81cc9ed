#include "templates/common/shapes.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace tilewright::kernels {
namespace {

using core::Sizes;

struct Range {
  double low;
  double high;
};

/// Log-uniform.
double draw(Random& random, Range range) {
  return range.low * std::pow(range.high / range.low, uniform(random));
}

int64_t to_extent(Random& random, double value, bool ragged) {
  const int64_t extent = std::max<int64_t>(std::llround(value), 2);
  if (ragged) return extent;
  // Programs favour round numbers: a power of two, or a small multiple of one.
  const int64_t unit =
      std::max<int64_t>(floor_power_of_two(extent) >> (random() % 4), extent < 12 ? 4 : 16);
  return std::max((extent + unit / 2) / unit * unit, unit);
}

/// Memory-bound work shrinks less with the device than arithmetic does.
double most_elements(double scale) { return std::ldexp(std::pow(scale, 0.25), 26); }

using Ranges = std::array<Range, 3>;

/// In these three, `side` is that of a large square product.
Sizes draw_single(Random& random, size_t index, double side) {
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
Sizes draw_layer(Random& random, size_t index, double side) {
  const std::array<Range, 4> rows{{{4, 48}, {48, 256}, {256, 2048}, {2048, 16384}}};
  const Range range = rows[index % rows.size()];
  const auto width = [&] {
    return round_up(to_extent(random, draw(random, {side / 8, 3.2 * side}), false), 64);
  };
  for (;;) {
    const Sizes sizes{to_extent(random, draw(random, range), index % 5 == 4), width(), width()};
    const auto weights = static_cast<double>(sizes.n * sizes.k);
    if (weights <= 3 * side * side &&
        weights * static_cast<double>(sizes.m) <= std::max(side * side * side, 1e9))
      return sizes;
  }
}

/// The two products of attention, or many small ones.
Sizes draw_batch(Random& random, size_t index, double side) {
  const Range length{64, side / 2 + 64};
  const Range head{32, 160};
  const Range small{16, 128};
  const std::array<Ranges, 3> kinds{
      {{length, length, head}, {length, head, length}, {small, small, small}}};
  const auto& [m, n, k] = kinds[index % kinds.size()];
  const auto extent = [&](Range range) { return to_extent(random, draw(random, range), false); };
  Sizes sizes{extent(m), extent(n), extent(k)};
  const int64_t largest = std::max({sizes.m * sizes.n, sizes.m * sizes.k, sizes.n * sizes.k});
  sizes.batch =
      extent({4, std::clamp(2 * side * side / static_cast<double>(largest), 4.0, 2048.0)});
  return sizes;
}

}  // namespace

Sizes draw_vector(Random& random, size_t index, double scale) {
  const double most = most_elements(scale);
  const std::array<Range, 4> kinds{
      {{most / 2, most}, {1 << 14, 1 << 19}, {1 << 19, most / 2}, {64, 1 << 14}}};
  return {.n = to_extent(random, draw(random, kinds[index % kinds.size()]), index % 3 == 2)};
}

Sizes draw_matrix(Random& random, size_t index, double scale) {
  const double most = most_elements(scale);
  const std::array<Range, 4> areas{
      {{most / 4, most}, {1 << 20, most / 4}, {1 << 20, most}, {1 << 10, 1 << 20}}};
  const double area = draw(random, areas[index % areas.size()]);
  // Square, wide or tall; the short side of the last two is anything from a few elements up.
  const size_t kind = index % 3;
  const double side = std::sqrt(area);
  const double shorter = draw(random, kind == 0 ? Range{side / 2, side} : Range{8, side / 2});
  const bool ragged = index % 5 == 4;
  const int64_t first = to_extent(random, shorter, ragged);
  const int64_t second = to_extent(random, area / static_cast<double>(first), ragged);
  return kind == 2 ? Sizes{.m = second, .n = first} : Sizes{.m = first, .n = second};
}

Sizes draw_product(Random& random, size_t index, double scale) {
  const double side = 5000 * std::cbrt(scale);
  // Of every eight, four are single products of all kinds, three are layers, and one is a batch.
  if (index % 2 == 0) return draw_single(random, index / 2, side);
  if (index % 8 == 7) return draw_batch(random, index / 8, side);
  return draw_layer(random, index / 2 - index / 8, side);
}

}  // namespace tilewright::kernels
