// What the rest of the library knows about a device, as plain data.
#pragma once

#include <optional>
#include <set>
#include <string>

#include "support/arithmetic.hpp"

namespace tilewright::core {

/// What a profile knows a device by. It survives a driver update.
struct DeviceIdentity {
  std::string vendor;
  std::string architecture;
  std::string name;

  friend bool operator==(const DeviceIdentity&, const DeviceIdentity&) = default;
};

/// Something that a driver gets wrong or does slowly. driver/driver_table.cpp says which.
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
  crashes_on_long_limits,
  finish_skips_flushed_work,
};

/// The defaults are those of a modest GPU.
struct DeviceInfo {
  DeviceIdentity identity;
  /// Where earlier releases knew the device by another identity. Its profiles still apply.
  std::optional<DeviceIdentity> former_identity;
  /// The name and versions as the driver reports them.
  std::string name;
  std::string driver;

  bool is_cpu = false;
  int64_t compute_units = 8;
  int64_t max_group_size = 256;
  int64_t local_memory = 32 << 10;
  int64_t max_argument_bytes = 1024;
  int64_t max_allocation = 1 << 30;
  int64_t global_memory = int64_t{4} << 30;
  /// The width of a CPU's vector registers.
  int64_t vector_bytes = 16;

  bool has_float64 = true;
  bool has_fma = true;
  bool has_exact_divide = false;

  // No query tells the rest, so it comes from the table in driver/driver_table.cpp.
  /// Whether kernels may hold inline PTX.
  bool has_ptx = false;
  /// Whether a group can read what others of its kernel wrote, and groups that have started keep
  /// running while it waits for that. OpenCL 1.2 promises neither.
  bool groups_share_results = false;
  std::set<Quirk> quirks;
};

/// Whether work is best given to it as a few items with long loops, as it is to most CPUs.
inline bool favors_long_loops(const DeviceInfo& device) {
  return device.is_cpu && !device.quirks.contains(Quirk::cuts_long_loops);
}

/// 90 for sm_90; 0 where there is no inline PTX.
int64_t ptx_architecture(const DeviceInfo& device);

}  // namespace tilewright::core
