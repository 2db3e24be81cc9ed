// What a driver says about a device, in its own words.
#pragma once

#include <string>

#include "support/arithmetic.hpp"

namespace tilewright::core {

struct DeviceReport {
  std::string platform{};
  std::string vendor{};
  std::string name{};
  std::string device_version{};
  std::string driver_version{};
  bool is_cpu = false;
  /// 90 for sm_90; 0 on another vendor's device.
  int64_t nvidia_architecture = 0;
  /// Such as "0xe20b"; empty if the driver has no query for it.
  std::string pci_id{};

  bool is_pocl() const { return platform == "Portable Computing Language"; }
};

}  // namespace tilewright::core
