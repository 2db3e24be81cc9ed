// The distribution that `tune` draws its default products from.
#pragma once

#include "core/sizes.hpp"
#include "support/random.hpp"

namespace tilewright::kernels {

/// As Exercise::draw.
core::Sizes draw_product(Random& random, size_t index, double scale);

}  // namespace tilewright::kernels
