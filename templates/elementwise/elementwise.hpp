// Elementwise work on vectors, and on arrays whose axes do not merge into one.
#pragma once

#include "kernel/template.hpp"

namespace tilewright::kernels {

Template elementwise_1d();
Template elementwise_2d();

}  // namespace tilewright::kernels
