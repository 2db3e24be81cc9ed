#include "core/device_info.hpp"

#include "support/text.hpp"

namespace tilewright::core {

int64_t ptx_architecture(const DeviceInfo& device) {
  if (!device.has_ptx || !device.identity.architecture.starts_with("sm-")) return 0;
  return support::parse_integer(device.identity.architecture.substr(3)).value_or(0);
}

}  // namespace tilewright::core
