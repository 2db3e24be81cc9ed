#include "core/identity.hpp"

#include "profile/library.hpp"
#include "profile/writer.hpp"
#include "tests/support/profiles.hpp"
#include "tests/support/support.hpp"

namespace tilewright::test {
namespace {

using core::DeviceIdentity;
using core::DeviceReport;
using core::identify;

DeviceReport intel(const char* name, const char* pci_id = "") {
  return {.vendor = "Intel(R) Corporation", .name = name, .pci_id = pci_id};
}
DeviceReport amd(const char* name) { return {.vendor = "AMD", .name = name}; }
DeviceReport adreno(const char* name, const char* version) {
  return {.vendor = "QUALCOMM", .name = name, .device_version = version};
}
DeviceReport geforce(const char* platform) {
  return {.platform = platform,
          .vendor = "NVIDIA Corporation",
          .name = "NVIDIA GeForce RTX 3090",
          .nvidia_architecture = 86};
}

core::DeviceInfo device_of(const DeviceReport& report) {
  core::DeviceInfo device;
  device.identity = identify(report);
  device.former_identity = core::former_identity(report);
  return device;
}

TEST(Identity, SurvivesDriverUpdates) {
  const auto pocl = [](const char* name) {
    return identify({.platform = "Portable Computing Language", .name = name});
  };
  EXPECT_EQ(pocl("pthread-haswell-X"), pocl("cpu-haswell-X"));
  EXPECT_EQ(pocl("cpu-skylake-avx512-Intel(R) Xeon(R) Gold").architecture, "skylake-avx512");
  EXPECT_NE(pocl("cpu-haswell-X"), pocl("cpu-haswell-Y"));

  EXPECT_EQ(identify({.vendor = "Advanced Micro Devices, Inc.", .name = "gfx90a:sramecc+:xnack-"}),
            identify(amd("gfx90a")));
  EXPECT_EQ(identify(amd("Radeon RX 6800 (navi21, LLVM 15.0.7, DRM 3.49)")),
            identify(amd("Radeon RX 6800 (radeonsi, navi21, LLVM 17.0.6, DRM 3.57)")));
  EXPECT_EQ(identify(amd("AMD Radeon Graphics (renoir, LLVM 15.0.7, DRM 3.49)")),
            identify(amd("AMD Radeon Graphics (radeonsi, renoir, ACO, DRM 3.61)")));
  EXPECT_EQ(identify(intel("Intel(R) Iris(R) Xe Graphics [0x9a49]")),
            identify(intel("Intel(R) Iris(R) Xe Graphics", "0x9a49")));
  EXPECT_EQ(identify(adreno("QUALCOMM Adreno(TM)", "OpenCL 2.0 Adreno(TM) 750")),
            identify(adreno("QUALCOMM Adreno(TM) 750", "OpenCL 3.0 Adreno(TM) 750")));
}

TEST(Identity, DevicesThatShareANameHaveTheirOwnProfilesAndKeepTheOldOne) {
  const struct {
    DeviceReport one, other;
    DeviceIdentity released;
  } pairs[] = {
      {intel("Intel(R) Graphics [0xe20b]"),
       intel("Intel(R) Graphics [0x7d67]"),
       {"intel", "intel-graphics", "intel-graphics"}},
      {intel("Intel(R) Arc(TM) Graphics", "0x7d55"),
       intel("Intel(R) Arc(TM) Graphics", "0x64a0"),
       {"intel", "intel-arc-graphics", "intel-arc-graphics"}},
      {adreno("QUALCOMM Adreno(TM)", "OpenCL 2.0 Adreno(TM) 619"),
       adreno("QUALCOMM Adreno(TM)", "OpenCL 3.0 Adreno(TM) 740"),
       {"qualcomm", "qualcomm-adreno", "qualcomm-adreno"}},
      {amd("AMD Radeon Graphics (radeonsi, renoir, LLVM 17.0.6)"),
       amd("AMD Radeon Graphics (radeonsi, gfx1103_r1, LLVM 17.0.6)"),
       {"amd", "amd-radeon-graphics", "amd-radeon-graphics"}},
      {geforce("NVIDIA CUDA"),
       geforce("Portable Computing Language"),
       {"nvidia", "sm-86", "nvidia-geforce-rtx-3090"}},
  };
  for (const auto& [one, other, released] : pairs) {
    SCOPED_TRACE(one.name);
    EXPECT_FALSE(core::applies_to(identify(other), device_of(one)));
    EXPECT_NE(profile::user_profile_path(identify(one)),
              profile::user_profile_path(identify(other)));
    EXPECT_TRUE(core::is_made_on(released, device_of(one)));
    EXPECT_TRUE(core::is_made_on(released, device_of(other)));
  }
}

TEST(Identity, AProfileUnderTheFormerNameIsAskedSecondAndCanBeUpdated) {
  const core::DeviceInfo device = device_of(intel("Intel(R) Graphics [0xe20b]"));
  const DeviceIdentity other = identify(intel("Intel(R) Graphics [0x7d67]"));
  const Folder home;
  const Variable data("XDG_DATA_HOME", home.path());
  const std::string former = home.write(
      "tilewright/a.json", marked_profile({"intel", "intel-graphics", "intel-graphics"}, 1));
  const std::string foreign = home.write("tilewright/b.json", marked_profile(other, 2));
  const std::string own = home.write("tilewright/c.json", marked_profile(device.identity, 3));

  const profile::Library library(device);
  std::vector<std::string> asked;
  for (const profile::Profile* each : library.profiles()) asked.push_back(each->source);
  EXPECT_EQ(asked, (std::vector{own, former}));
  EXPECT_FALSE(profile::read_for_update(former, device).entries.empty());
  EXPECT_ERROR(ProfileError, profile::read_for_update(foreign, device), "0x7d67", "0xe20b");
}

TEST(Identity, NamesAreSafeInPaths) {
  EXPECT_EQ(core::normalize_name("../GeForce GTX 1080/PCIe/SSE2"), "geforce-gtx-1080-pcie-sse2");
  EXPECT_EQ(core::normalize_name("/.."), "unknown");
}

}  // namespace
}  // namespace tilewright::test
