#include "driver/driver_table.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <variant>

namespace tilewright::driver {
namespace {

using core::DeviceInfo;
using core::DeviceReport;
using core::Quirk;

using Capability = bool DeviceInfo::*;

struct Row {
  std::string_view name;
  std::variant<Capability, Quirk> effect;
  bool (*holds)(const DeviceReport&);
  std::string_view reason;
};

/// 3 for "3.1+debian"; 0 if the version does not start with a number.
int major_version(const DeviceReport& report) {
  const std::string& text = report.driver_version;
  int major = 0;
  std::from_chars(text.data(), text.data() + text.size(), major);
  return major;
}

bool nvidia(const DeviceReport& report) {
  return report.platform == "NVIDIA CUDA" && report.nvidia_architecture > 0;
}

bool rusticl(const DeviceReport& report) { return report.platform == "rusticl"; }
bool old_rusticl(const DeviceReport& report) {
  return rusticl(report) && major_version(report) < 25;
}
bool llvmpipe(const DeviceReport& report) { return report.name.starts_with("llvmpipe"); }
bool old_llvmpipe(const DeviceReport& report) { return llvmpipe(report) && old_rusticl(report); }

bool intel_cpu(const DeviceReport& report) {
  return report.platform.starts_with("Intel") && report.is_cpu;
}

bool pocl(const DeviceReport& report) { return report.is_pocl(); }
bool pocl_cpu(const DeviceReport& report) { return report.is_pocl() && report.is_cpu; }
bool pocl_on_x86(const DeviceReport& report) {
  return pocl_cpu(report) && report.device_version.find("x86_64") != std::string::npos;
}
bool old_pocl_on_x86(const DeviceReport& report) {
  return pocl_on_x86(report) && major_version(report) < 7;
}

bool orders_memory_between_groups(const DeviceReport& report) {
  return (nvidia(report) && report.nvidia_architecture >= 70) || pocl_on_x86(report);
}

// docs/drivers.md has a line for each row.
constexpr auto table = std::to_array<Row>({
    {"inline_ptx", &DeviceInfo::has_ptx, nvidia,
     "NVIDIA's own compiler takes PTX for the architecture that the device reports. PoCL reports "
     "the same architecture, and may compile for an older one."},
    {"groups_share_results", &DeviceInfo::groups_share_results, orders_memory_between_groups,
     "PTX has a memory model from sm_70 on. PoCL runs each group on a thread to its end, and on "
     "x86-64 an atomic increment is a full fence."},
    {"slow_vload", Quirk::slow_vload, pocl_cpu,
     "PoCL builds vloadn from loads of two elements, which LLVM often fails to join again. Vectors "
     "move by __builtin_memcpy, which Rusticl would miscompile."},
    {"slow_to_compile_barriers", Quirk::slow_to_compile_barriers, pocl_cpu,
     "PoCL saves each variable of each item at every barrier, and takes a minute to compile an "
     "unrolled tile. Loops in such kernels stay rolled."},
    {"miscompiles_conditional_barriers", Quirk::miscompiles_conditional_barriers, pocl_cpu,
     "PoCL miscompiles divergent code after a conditional barrier. The paths join at one more "
     "barrier."},
    {"compiles_again_for_binary", Quirk::compiles_again_for_binary, pocl,
     "PoCL compiles a program again when asked for its binary, and has a cache of its own. The "
     "tuner stores no binaries."},
    {"huge_angle_spoils_lanes", Quirk::huge_angle_spoils_lanes, pocl_cpu,
     "If one lane of a float vector is huge, PoCL's sin, cos and tan reduce all lanes by a method "
     "that is wrong for small angles. Such a vector is done again lane by lane."},
    {"wide_frexp_spoils_lanes", Quirk::wide_frexp_spoils_lanes, old_pocl_on_x86,
     "Before PoCL 7, frexp of eight doubles fails on AVX-512 if a lane is zero or subnormal. Then "
     "pow is wrong in the other lanes, and fmod stalls. Both get four doubles at a time, which "
     "is all that a CPU without AVX-512 takes at once."},
    {"miscopies_structs", Quirk::miscopies_structs, rusticl,
     "Rusticl loses fields when it copies a struct that has padding, or that starts with a char. "
     "Structs that kernels pass by value get two fields of eight bytes each."},
    {"miscompares_widened_ints", Quirk::miscompares_widened_ints, old_rusticl,
     "Mesa 22.3 finds `(long)i < 8` false for every int. Indices stay in 32 bits, and an int32 "
     "becomes an int64 by its halves."},
    {"cuts_long_loops", Quirk::cuts_long_loops, llvmpipe,
     "llvmpipe ends a work-item's loops, in silence, after 65,535 rounds in all. It gets the GPU "
     "variants, whose loops are short, and a kernel that was cut short is an error."},
    {"crashes_on_char_extremes", Quirk::crashes_on_char_extremes, old_llvmpipe,
     "llvmpipe 22.3 crashes while it compiles a loop that keeps the least or greatest of some "
     "chars. They are compared as ints."},
    {"crashes_on_long_limits", Quirk::crashes_on_long_limits, intel_cpu,
     "Intel's CPU runtime 2026.2 crashes while it compiles an unrolled tree that finds both the "
     "least and the greatest of some longs. That loop stays rolled."},
    {"finish_skips_flushed_work", Quirk::finish_skips_flushed_work, old_rusticl,
     "In Mesa 22.3, clFinish waits only for commands that were not flushed before. A marker is "
     "enqueued first."},
});

bool has(const DeviceInfo& device, const Row& row) {
  const Quirk* const quirk = std::get_if<Quirk>(&row.effect);
  return quirk != nullptr ? device.quirks.contains(*quirk)
                          : device.*std::get<Capability>(row.effect);
}

}  // namespace

std::string_view name_of(Quirk quirk) {
  const decltype(Row::effect) effect = quirk;
  return table.at(std::ranges::find(table, effect, &Row::effect) - table.begin()).name;
}

void apply_driver_table(const DeviceReport& report, DeviceInfo& device) {
  for (const Row& row : table) {
    if (!row.holds(report)) continue;
    if (const Quirk* const quirk = std::get_if<Quirk>(&row.effect)) {
      device.quirks.insert(*quirk);
    } else {
      device.*std::get<Capability>(row.effect) = true;
    }
  }
}

std::vector<DriverNote> driver_notes(const DeviceInfo& device) {
  std::vector<DriverNote> notes;
  for (const Row& row : table) {
    if (has(device, row)) notes.push_back({row.name, row.reason});
  }
  return notes;
}

}  // namespace tilewright::driver
