// Indices that kernels found to be out of range, and negative exponents of integers, which count as
// out of range for a negative length. Each queue has a record on the device, which `locate` of
// lanes.cl writes and the host reads whenever it waits anyway.
#pragma once

#include <tilewright/context.hpp>

#include "driver/buffer.hpp"
#include "runtime/command_list.hpp"

namespace tilewright::runtime {

/// The record, for a kernel that is about to be launched.
driver::Buffer& fault_record(Site site);

/// Waits for the kernels that checked indices, and throws IndexError once if one was out of range,
/// or ValueError if an exponent was negative. Queues that the caller's events hold back are left
/// for later. The context must not be locked.
void report_faults(const Context& context);

}  // namespace tilewright::runtime
