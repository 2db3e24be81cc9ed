// Why a driver may be missing or failing, in words that tell the user what to do.
#pragma once

#include <string>

#include <tilewright/device.hpp>

namespace tilewright::driver {

// Each gives whole sentences, or nothing if it knows of no cause.

/// If the platform is PoCL and cannot write to its cache, without which it does nothing.
std::string unusable_cache_hint(const Platform& platform);

/// Why there may be fewer devices than the user expects: drivers that are not registered, and
/// drivers that offer no device.
std::string missing_devices_hint();

}  // namespace tilewright::driver
