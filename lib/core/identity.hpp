// The names by which profiles know devices.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/device_info.hpp"
#include "core/device_report.hpp"

namespace tilewright::core {

/// Lower case, with trademarks, version numbers in parentheses and punctuation left out.
std::string normalize_name(std::string_view name);

DeviceIdentity identify(const DeviceReport& report);
/// What earlier releases called the device, if that differs. They gave some devices one identity.
std::optional<DeviceIdentity> former_identity(const DeviceReport& report);

/// Whether a profile with this identity is of the very device, under its present or former name.
bool is_made_on(const DeviceIdentity& profile, const DeviceInfo& device);
/// The same, or of another device with its vendor and architecture.
bool applies_to(const DeviceIdentity& profile, const DeviceInfo& device);

}  // namespace tilewright::core
