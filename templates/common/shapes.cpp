#include "templates/common/shapes.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace tilewright::kernels {
namespace {

using core::Sizes;

/// Memory-bound work shrinks less with the device than arithmetic does.
double most_elements(double scale) { return std::ldexp(std::pow(scale, 0.25), 26); }

}  // namespace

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

Sizes draw_vector(Random& random, size_t index, double scale) {
  const double most = most_elements(scale);
  const std::array<Range, 4> kinds{
      {{most / 2, most}, {1 << 14, 1 << 19}, {1 << 19, most / 2}, {64, 1 << 14}}};
  return {{"N", to_extent(random, draw(random, kinds[index % kinds.size()]), index % 3 == 2)}};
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
  return {{"M", kind == 2 ? second : first}, {"N", kind == 2 ? first : second}};
}

Sizes draw_narrow_matrix(Random& random, size_t index, double scale) {
  const double most = most_elements(scale);
  const std::array<Range, 3> areas{
      {{most / 16, most / 2}, {1 << 19, most / 16}, {1 << 12, 1 << 19}}};
  const std::array<int64_t, 8> widths{3, 4, 8, 2, 10, 6, 12, 5};
  const int64_t width = widths[index % widths.size()];
  const double area = draw(random, areas[index % areas.size()]);
  return {{"M", to_extent(random, area / static_cast<double>(width), index % 5 == 4)},
          {"N", width}};
}

}  // namespace tilewright::kernels
