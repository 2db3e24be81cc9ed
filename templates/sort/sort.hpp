// The sort family.
#pragma once

#include "kernel/registry.hpp"

namespace tilewright::kernels {

void add_sort(Registry& registry);

}  // namespace tilewright::kernels
