// The broad distributions that `tune` draws its default shapes from.
#pragma once

#include "core/sizes.hpp"
#include "support/random.hpp"

namespace tilewright::kernels {

struct Range {
  double low;
  double high;
};

/// Log-uniform.
double draw(Random& random, Range range);
/// A size near `value`, and at least 2. Unless it is `ragged`, it is a round number.
int64_t to_extent(Random& random, double value, bool ragged);

// As Exercise::draw. Most extents are multiples of 16, as in most programs; the rest are ragged.
core::Sizes draw_vector(Random& random, size_t index, double scale);
core::Sizes draw_matrix(Random& random, size_t index, double scale);

constexpr int64_t min_wide_row = 16;
/// With N below that.
core::Sizes draw_narrow_matrix(Random& random, size_t index, double scale);

}  // namespace tilewright::kernels
