// How long a step takes, closely enough to bound a queue's backlog.
#pragma once

#include "core/device_info.hpp"
#include "planner/plan.hpp"

namespace tilewright::runtime {

/// At about the best speed that such a device may have, so that the host seldom waits too soon.
double expected_seconds(const planner::Step& step, const core::DeviceInfo& device);

}  // namespace tilewright::runtime
