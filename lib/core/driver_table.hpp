// What each driver can do beyond OpenCL 1.2, and what it gets wrong. The table in driver_table.cpp
// says which drivers, and why. All other code asks DeviceInfo, and never which driver it is on.
#pragma once

#include <string_view>
#include <vector>

#include "core/device_info.hpp"
#include "core/device_report.hpp"

namespace tilewright::core {

/// Kernels see each quirk of their device as a macro: `#if SLOW_VLOAD`.
enum class Quirk {
  slow_vload,
  slow_to_compile_barriers,
  miscompiles_conditional_barriers,
  compiles_again_for_binary,
  huge_angle_spoils_lanes,
  wide_frexp_spoils_lanes,
  miscopies_structs,
  miscompares_widened_ints,
  cuts_long_loops,
  crashes_on_char_extremes,
  finish_skips_flushed_work,
};

std::string_view name_of(Quirk quirk);

/// Whether work is best given to it as a few items with long loops, as it is to most CPUs.
inline bool favors_long_loops(const DeviceInfo& device) {
  return device.is_cpu && !device.quirks.contains(Quirk::cuts_long_loops);
}

/// Sets the capabilities and the quirks of every row that holds for the device.
void apply_driver_table(const DeviceReport& report, DeviceInfo& device);

struct DriverNote {
  std::string_view name;
  std::string_view reason;
};

/// The capabilities and quirks that the device has, for people.
std::vector<DriverNote> driver_notes(const DeviceInfo& device);

}  // namespace tilewright::core
