// Reductions: to a scalar, along the contiguous axis, and across it.
#pragma once

#include "kernel/registry.hpp"

namespace tilewright::kernels {

void add_reduce(Registry& registry);

}  // namespace tilewright::kernels
