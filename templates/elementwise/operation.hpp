// How elementwise work meets its templates.
#pragma once

#include "planner/family.hpp"

namespace tilewright::kernels {

/// For PlanOptions::elementwise.
const planner::Matcher& elementwise_matcher();

}  // namespace tilewright::kernels
