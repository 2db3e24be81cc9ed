// Scans, and the reductions whose operands must keep their order.
#pragma once

#include "kernel/registry.hpp"

namespace tilewright::kernels {

void add_scan(Registry& registry);

}  // namespace tilewright::kernels
