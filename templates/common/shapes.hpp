// The broad distributions that `tune` draws its default shapes from.
#pragma once

#include "core/sizes.hpp"
#include "support/random.hpp"

namespace tilewright::kernels {

// As Exercise::draw. Most extents are multiples of 16, as in most programs; the rest are ragged.
core::Sizes draw_vector(Random& random, size_t index, double scale);
core::Sizes draw_matrix(Random& random, size_t index, double scale);
core::Sizes draw_product(Random& random, size_t index, double scale);

}  // namespace tilewright::kernels
