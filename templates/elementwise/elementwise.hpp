// Elementwise work on vectors, and on arrays whose axes do not merge into one.
#pragma once

#include "kernel/registry.hpp"

namespace tilewright::kernels {

void add_elementwise(Registry& registry);

}  // namespace tilewright::kernels
