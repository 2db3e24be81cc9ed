// Asking the driver about a device.
#pragma once

#include <string>

#include <tilewright/device.hpp>

#include "core/device_info.hpp"

namespace tilewright::driver {

core::DeviceInfo describe(const Device& device);

/// Advice, if NVIDIA's OpenCL library is installed but no platform of theirs is registered, as
/// happens in containers. Else empty.
std::string unregistered_driver_hint();

}  // namespace tilewright::driver
