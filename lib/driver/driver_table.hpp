// What each driver can do beyond OpenCL 1.2, and what it gets wrong. The table in driver_table.cpp
// says which drivers, and why. All other code asks DeviceInfo, and never which driver it is on.
#pragma once

#include <string_view>
#include <vector>

#include "core/device_info.hpp"
#include "core/device_report.hpp"

namespace tilewright::driver {

std::string_view name_of(core::Quirk quirk);

/// Sets the capabilities and the quirks of every row that holds for the device.
void apply_driver_table(const core::DeviceReport& report, core::DeviceInfo& device);

struct DriverNote {
  std::string_view name;
  std::string_view reason;
};

/// The capabilities and quirks that the device has, for people.
std::vector<DriverNote> driver_notes(const core::DeviceInfo& device);

}  // namespace tilewright::driver
