/// The measure of a device's bandwidth.
#pragma once

#include "bench/peers/tilewright.hpp"

namespace bench {

/// A plain float4 copy, in the fastest of a few geometries. The size in bytes must be a power of
/// two, and at least 1 MiB.
Job fastest_copy(const DeviceOperands& operands);

}  // namespace bench
