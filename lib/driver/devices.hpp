// Asking the driver about a device.
#pragma once

#include <tilewright/device.hpp>

#include "core/device_info.hpp"

namespace tilewright::driver {

core::DeviceInfo describe(const Device& device);

}  // namespace tilewright::driver
