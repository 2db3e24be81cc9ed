#include "tuner/workers/target_device.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "driver/devices.hpp"
#include "driver/opencl.hpp"
#include "kernel/declaration.hpp"
#include "support/embedded.hpp"
#include "support/host.hpp"
#include "support/text.hpp"

namespace tilewright::tuner {
namespace {

size_t index_of(const Device& device) { return position_in(devices(), device); }

Device device_for(const Options& options, const RankInfo& rank_info) {
  const Device chosen = options.find_device();
  const std::string named =
      options.device.empty() ? support::environment("TILEWRIGHT_DEVICE") : options.device;
  if (named == std::to_string(index_of(chosen))) return chosen;
  std::vector<Device> alike = chosen.platform().devices();
  std::erase_if(alike, [&](const Device& each) { return each.name() != chosen.name(); });
  return alike[rank_info.rank_on_host % alike.size()];
}

/// What tells a GPU from the host's others, also where a scheduler shows each rank just one, as
/// number 0. Its index, if the driver has no better.
std::string address_of(const Device& device) {
  constexpr cl_device_info uuid = 0x106A;        // cl_khr_device_uuid
  constexpr cl_device_info nvidia_bus = 0x4008;  // cl_nv_device_attribute_query
  for (const cl_device_info property : {uuid, nvidia_bus}) {
    std::array<char, 16> bytes{};
    if (clGetDeviceInfo(device.native(), property, bytes.size(), bytes.data(), nullptr) ==
        CL_SUCCESS)
      return support::fingerprint({bytes.data(), bytes.size()});
  }
  return std::to_string(index_of(device));
}

/// Beside a GPU, two cores stay free for timing, and each worker's context takes device memory.
int default_jobs(const DeviceInfo& device, const RankInfo& rank_info) {
  const int64_t cores = support::share_of_cores(rank_info.ranks_on_host);
  return static_cast<int>(std::clamp<int64_t>(
      device.is_cpu ? cores : std::min(cores - 2, device.global_memory >> 30), 1, 32));
}

}  // namespace

TargetDevice::TargetDevice(const Options& options, const RankInfo& rank_info)
    : device(device_for(options, rank_info)),
      info(driver::describe(device)),
      device_key(fmt::format("{} {}", rank_info.host, info.is_cpu ? "cpu" : address_of(device))),
      jobs(options.jobs.value_or(default_jobs(info, rank_info))) {}

RankWorkers TargetDevice::start_workers(WorkerCommand command) const {
  command.arguments.emplace_back("--device");
  command.arguments.push_back(std::to_string(index_of(device)));
  return {local_group(std::move(command), info, jobs), device_key, static_cast<size_t>(jobs)};
}

WorkerPool TargetDevice::start_pool(WorkerCommand command) const {
  std::vector<RankWorkers> ranks;
  ranks.push_back(start_workers(std::move(command)));
  return {std::move(ranks), info.is_cpu};
}

std::string kernel_source_fingerprint(const Registry& templates) {
  std::string text;
  for (const support::EmbeddedFile& file : support::codegen_files()) text += file.text;
  for (const Template* tmpl : templates.all()) {
    if (tmpl->declaration) text += tmpl->declaration->identity;
    text += tmpl->reference.source;
    for (const kernels::Variant& variant : tmpl->variants) {
      text += variant.source;
      for (const kernels::Parameter& parameter : variant.parameters) text += parameter.name;
    }
  }
  return support::fingerprint(text);
}

}  // namespace tilewright::tuner
