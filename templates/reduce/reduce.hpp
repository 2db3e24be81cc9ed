// Reductions: to a scalar, along the contiguous axis, and across it.
#pragma once

#include "kernel/template.hpp"

namespace tilewright::kernels {

Template reduce_1d();
Template reduce_2d_rows();
Template reduce_2d_cols();

}  // namespace tilewright::kernels
