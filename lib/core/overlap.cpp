#include "core/overlap.hpp"

#include <algorithm>
#include <cstdlib>
#include <numeric>

namespace tilewright::core {
namespace {

/// What the layout reaches without the axes that move by whole periods.
Reach reach_within(Layout layout, int64_t period) {
  for (int64_t& stride : layout.strides) stride %= period;
  return reach(layout);
}

bool take_turns(const Layout& a, const Layout& b, int64_t period) {
  const Reach first = reach_within(a, period);
  const Reach second = reach_within(b, period);
  const int64_t gap = ((second.first - first.first) % period + period) % period;
  return gap > first.last - first.first && gap + second.last - second.first < period;
}

}  // namespace

bool may_overlap(const Layout& a, const Layout& b) {
  return reach(a).overlaps(reach(b)) && std::ranges::none_of(a.strides, [&](int64_t stride) {
           return stride != 0 && take_turns(a, b, std::abs(stride));
         });
}

bool overlaps_itself(const Layout& layout) {
  if (is_row_major(layout)) return false;
  for (size_t second = 1; second < layout.shape.size(); ++second) {
    for (size_t first = 0; first < second; ++first) {
      const int64_t a = std::abs(layout.strides[first]), b = std::abs(layout.strides[second]);
      if (a == 0 || b == 0) continue;
      const int64_t unit = std::gcd(a, b);
      if (b / unit < layout.shape[first] && a / unit < layout.shape[second]) return true;
    }
  }
  return false;
}

}  // namespace tilewright::core
