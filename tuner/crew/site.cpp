#include "tuner/crew/site.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "driver/devices.hpp"
#include "driver/opencl.hpp"
#include "support/embedded.hpp"
#include "support/text.hpp"
#include "tuner/host.hpp"

namespace tilewright::tuner {
namespace {

size_t index_of(const Device& device) { return position_in(devices(), device); }

Device device_for(const Options& options, const Seat& seat) {
  const Device chosen = options.find_device();
  const std::string named =
      options.device.empty() ? support::environment("TILEWRIGHT_DEVICE") : options.device;
  if (named == std::to_string(index_of(chosen))) return chosen;
  std::vector<Device> alike = chosen.platform().devices();
  std::erase_if(alike, [&](const Device& each) { return each.name() != chosen.name(); });
  return alike[seat.rank_on_host % alike.size()];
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
int default_jobs(const DeviceInfo& device, const Seat& seat) {
  const int64_t cores = share_of_cores(seat.ranks_on_host);
  return static_cast<int>(std::clamp<int64_t>(
      device.is_cpu ? cores : std::min(cores - 2, device.global_memory >> 30), 1, 32));
}

}  // namespace

Site::Site(const Options& options, const Seat& seat)
    : device(device_for(options, seat)),
      info(driver::describe(device)),
      device_key(fmt::format("{} {}", seat.host, info.is_cpu ? "cpu" : address_of(device))),
      jobs(options.jobs.value_or(default_jobs(info, seat))) {}

Member Site::hire_member(WorkerCommand command) const {
  command.arguments.emplace_back("--device");
  command.arguments.push_back(std::to_string(index_of(device)));
  return {local_team(std::move(command), info, jobs), device_key, static_cast<size_t>(jobs)};
}

Crew Site::hire(WorkerCommand command) const {
  std::vector<Member> members;
  members.push_back(hire_member(std::move(command)));
  return {std::move(members), info.is_cpu};
}

std::string kernel_source_fingerprint() {
  std::string text;
  for (const auto& files : {support::kernel_files(), support::codegen_files()}) {
    for (const support::EmbeddedFile& file : files) text += file.text;
  }
  for (const Template& owner : kernels::registry()) {
    for (const kernels::Variant& variant : owner.variants) {
      for (const kernels::Parameter& parameter : variant.parameters) text += parameter.name;
    }
  }
  return support::fingerprint(text);
}

}  // namespace tilewright::tuner
