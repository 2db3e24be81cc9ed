// How long a step takes, closely enough to bound a queue's backlog.
#pragma once

#include "kernel/invocation.hpp"
#include "kernel/template.hpp"

namespace tilewright::runtime {

/// At about the best speed that such a device may have, so that the host seldom waits too soon.
double expected_seconds(const kernels::Template& tmpl, const kernels::Invocation& invocation,
                        const core::DeviceInfo& device);

}  // namespace tilewright::runtime
