#include "driver/driver_table.hpp"

#include "kernel/candidate.hpp"
#include "kernel/render.hpp"
#include "tests/support/graphs.hpp"

namespace tilewright::test {
namespace {

using core::DeviceReport;
using core::Quirk;

core::DeviceInfo device_of(const DeviceReport& report) {
  core::DeviceInfo device;
  device.is_cpu = report.is_cpu;
  driver::apply_driver_table(report, device);
  return device;
}

DeviceReport pocl_on(const std::string& target) {
  return {.platform = "Portable Computing Language",
          .device_version = "OpenCL 3.0 PoCL HSTR: pthread-" + target,
          .driver_version = "3.1+debian",
          .is_cpu = true};
}

TEST(DriverTable, OtherDriversOnACpuGetNoneOfPoclsRows) {
  for (const char* platform : {"rusticl", "Intel(R) OpenCL", "Apple"}) {
    DeviceReport report = pocl_on("x86_64-pc-linux-gnu-haswell");
    EXPECT_TRUE(device_of(report).quirks.contains(Quirk::slow_vload));
    report.platform = platform;
    const core::DeviceInfo device = device_of(report);
    EXPECT_FALSE(device.groups_share_results) << platform;
    for (const driver::DriverNote& note : driver::driver_notes(device))
      EXPECT_FALSE(note.reason.starts_with("PoCL")) << platform << " has " << note.name;
  }
}

TEST(DriverTable, PtxIsForNvidiasPlatformAlone) {
  EXPECT_TRUE(device_of({.platform = "NVIDIA CUDA", .nvidia_architecture = 86}).has_ptx);
  const core::DeviceInfo through_pocl =
      device_of({.platform = "Portable Computing Language",
                 .device_version = "OpenCL 3.0 PoCL HSTR: CUDA-sm_75",
                 .nvidia_architecture = 86});
  EXPECT_FALSE(through_pocl.has_ptx);
  EXPECT_FALSE(through_pocl.groups_share_results);
  EXPECT_FALSE(through_pocl.quirks.contains(Quirk::slow_vload));
}

TEST(DriverTable, GroupsShareResultsOnlyWhereMemoryIsOrdered) {
  const auto shares = [](const DeviceReport& each) { return device_of(each).groups_share_results; };
  EXPECT_TRUE(shares({.platform = "NVIDIA CUDA", .nvidia_architecture = 70}));
  EXPECT_FALSE(shares({.platform = "NVIDIA CUDA", .nvidia_architecture = 61}));
  EXPECT_TRUE(shares(pocl_on("x86_64-pc-linux-gnu-haswell")));
  EXPECT_FALSE(shares(pocl_on("aarch64-unknown-linux-gnu-cortex-a72")));
}

TEST(DriverTable, AKernelIsToldOfItsOwnDriversQuirks) {
  const planner::Step step = plan_of(op(Op::add, data({64}, float32), Scalar(1))).at(0);
  const Candidate candidate = make_candidate(step.template_name, {"contiguous", {}});
  const kernels::Template& tmpl = template_of(step);
  const auto is_told = [&](const DeviceReport& report) {
    return contains(kernels::render(tmpl, step, candidate, device_of(report)).source,
                    {"#define SLOW_VLOAD 1"});
  };
  EXPECT_TRUE(is_told(pocl_on("x86_64")));
  EXPECT_FALSE(is_told({.platform = "rusticl", .is_cpu = true}));
}

}  // namespace
}  // namespace tilewright::test
