// The most that a device can do, measured with plain kernels.
#pragma once

#include <tilewright/device.hpp>

#include "core/device_info.hpp"

namespace tilewright::tuner {

/// Each is 0 if it is unknown.
struct Ceilings {
  /// A kernel that does nothing.
  double launch_microseconds = 0;
  /// The faster of copying and reading, on arrays far larger than caches.
  double gigabytes_per_second = 0;
  /// Multiply-adds in registers, with no matrix unit.
  double float32_gigaflops = 0;
  double float64_gigaflops = 0;
};

/// Takes a few seconds, in which the device must be idle. Throws Error.
Ceilings measure_ceilings(const Device& device, const core::DeviceInfo& info);

}  // namespace tilewright::tuner
