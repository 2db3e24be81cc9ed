#include "core/identity.hpp"

#include <algorithm>

#include "support/text.hpp"

namespace tilewright::core {
namespace {

bool is_plain(char c) { return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9'); }

/// PoCL names a CPU "<driver>-<LLVM target>-<model>", and has renamed its driver.
DeviceIdentity identify_pocl_cpu(std::string_view name) {
  name.remove_prefix(name.find('-') + 1);
  size_t model = 0;
  for (size_t at = 0; at < name.size() && (is_plain(name[at]) || name[at] == '-'); ++at) {
    if (name[at] == '-') model = at;
  }
  return {"pocl", normalize_name(model > 0 ? name.substr(0, model) : name), normalize_name(name)};
}

std::string normalize_vendor(std::string_view vendor) {
  const std::string name = normalize_name(vendor);
  if (name.starts_with("advanced-micro")) return "amd";
  return name.substr(0, name.find('-'));
}

/// The identity that the vendor, the name and the architecture give by themselves.
DeviceIdentity identify_by_name(const DeviceReport& report) {
  const std::string& name = report.name;
  if (report.is_pocl() &&
      (name.starts_with("pthread-") || name.starts_with("cpu-") || name.starts_with("basic-")))
    return identify_pocl_cpu(name);
  // AMD appends features that come and go, as in "gfx90a:sramecc+:xnack-".
  const std::string model = normalize_name(name.substr(0, name.find(':')));
  return {
      normalize_vendor(report.vendor),
      report.nvidia_architecture > 0 ? "sm-" + std::to_string(report.nvidia_architecture) : model,
      model};
}

/// The first remark in brackets that is no trademark, driver or version: "renoir" in
/// "AMD Radeon(TM) Graphics (radeonsi, renoir, LLVM 15.0.6)". Empty if there is none.
std::string chip_in_brackets(const std::string& name) {
  for (size_t open = 0; (open = name.find_first_of("([", open)) != std::string::npos;) {
    ++open;
    const std::string remarks = name.substr(open, name.find_first_of(")]", open) - open);
    for (const std::string& remark : support::split(remarks, ',')) {
      std::string chip = normalize_name(remark);
      const bool is_version = remark.find('.') != std::string::npos;
      if (!is_version && chip != "r" && chip != "tm" && chip != "radeonsi") return chip;
    }
  }
  return "";
}

/// What tells apart the devices that share a name such as "Intel(R) Graphics". Empty if nothing.
std::string chip_of(const DeviceReport& report) {
  if (!report.pci_id.empty()) return report.pci_id;
  constexpr std::string_view adreno = "Adreno(TM) ";
  if (const size_t at = report.device_version.find(adreno); at != std::string::npos)
    return normalize_name(report.device_version.substr(at + adreno.size()));
  return chip_in_brackets(report.name);
}

}  // namespace

std::string normalize_name(std::string_view name) {
  std::string result;
  int depth = 0;
  for (const char c : support::lower_case(name)) {
    if (c == '(' || c == '[') ++depth;
    if (depth == 0 && is_plain(c)) {
      result += c;
    } else if (!result.empty() && result.back() != '-') {
      result += '-';
    }
    if (c == ')' || c == ']') depth = std::max(depth - 1, 0);
  }
  if (result.ends_with('-')) result.pop_back();
  return result.empty() ? "unknown" : result;
}

DeviceIdentity identify(const DeviceReport& report) {
  DeviceIdentity identity = identify_by_name(report);
  // PoCL runs other code on a GPU than the vendor's driver does.
  if (report.is_pocl()) identity.vendor = "pocl";
  const bool has_model_number = identity.name.find_first_of("0123456789") != std::string::npos;
  if (has_model_number || identity.architecture != identity.name) return identity;
  if (const std::string chip = chip_of(report); !chip.empty())
    identity.architecture = identity.name += "-" + chip;
  return identity;
}

std::optional<DeviceIdentity> former_identity(const DeviceReport& report) {
  DeviceIdentity former = identify_by_name(report);
  return former == identify(report) ? std::nullopt : std::optional(std::move(former));
}

bool is_made_on(const DeviceIdentity& profile, const DeviceInfo& device) {
  return profile == device.identity || profile == device.former_identity;
}

bool applies_to(const DeviceIdentity& profile, const DeviceInfo& device) {
  return is_made_on(profile, device) || (profile.vendor == device.identity.vendor &&
                                         profile.architecture == device.identity.architecture);
}

}  // namespace tilewright::core
