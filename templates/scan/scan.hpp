// Scans, and the reductions whose operands must keep their order.
#pragma once

#include "kernel/template.hpp"

namespace tilewright::kernels {

Template scan_1d();

}  // namespace tilewright::kernels
