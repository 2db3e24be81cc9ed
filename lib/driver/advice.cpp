#include "driver/advice.hpp"

#include <filesystem>
#include <utility>

#include <fmt/core.h>

#include "core/device_report.hpp"
#include "support/files.hpp"
#include "support/host.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace tilewright::driver {
namespace {

namespace fs = std::filesystem;

/// PoCL's cache, and the variable that put it there.
std::pair<fs::path, std::string> pocl_cache() {
  for (const auto& [variable, below] : {std::pair{"POCL_CACHE_DIR", ""},
                                        {"XDG_CACHE_HOME", "/pocl/kcache"},
                                        {"HOME", "/.cache/pocl/kcache"}}) {
    if (const std::string base = support::environment(variable); !base.empty())
      return {support::to_path(base + below), variable};
  }
  return {"/tmp/pocl/kcache", "default"};
}

std::string idle_driver_hint(const Platform& platform) {
  if (std::string hint = unusable_cache_hint(platform); !hint.empty()) return hint;
  if (platform.name() == "rusticl")
    return "Rusticl offers only the devices that RUSTICL_ENABLE names, such as radeonsi or iris.";
  return fmt::format("The driver '{}' is installed, but offers no device.", platform.name());
}

/// Containers often have the library without its registration.
std::string unregistered_driver_hint() {
  for (const Platform& platform : platforms()) {
    if (platform.name().starts_with("NVIDIA")) return "";
  }
  if (!support::can_load_library("libnvidia-opencl.so.1")) return "";
  return "NVIDIA's OpenCL library is installed but not registered. Write the line "
         "libnvidia-opencl.so.1 to /etc/OpenCL/vendors/nvidia.icd, or to such a file in a folder "
         "that OCL_ICD_VENDORS names, with the final slash that CUDA's loader needs.";
}

}  // namespace

std::string unusable_cache_hint(const Platform& platform) {
  if (!core::DeviceReport{.platform = platform.name()}.is_pocl()) return "";
  const auto [folder, variable] = pocl_cache();
  const std::error_code failed = support::make_writable_folder(folder);
  if (!failed) return "";
  return fmt::format(
      "PoCL cannot write to its cache {}, set by {}: {}. Set POCL_CACHE_DIR to a folder that you "
      "can write to.",
      folder.string(), variable, failed.message());
}

std::string missing_devices_hint() {
  std::string hints = unregistered_driver_hint();
  const auto add = [&](const std::string& hint) { hints += hints.empty() ? hint : " " + hint; };
  const std::vector<Platform> all = platforms();
  for (const Platform& platform : all) {
    if (platform.devices().empty()) add(idle_driver_hint(platform));
  }
  if (const std::string vendors = support::environment("OCL_ICD_VENDORS");
      all.empty() && !vendors.empty())
    add(fmt::format("OCL_ICD_VENDORS is {}, where no driver that loads is registered.", vendors));
  return hints;
}

}  // namespace tilewright::driver
