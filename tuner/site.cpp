#include "tuner/site.hpp"

#include <algorithm>
#include <thread>

#include "driver/devices.hpp"

namespace tilewright::tuner {
namespace {

/// Beside a GPU, two cores stay free for timing, and each worker's context takes device memory.
int default_jobs(const DeviceInfo& device) {
  const auto cores = static_cast<int64_t>(std::thread::hardware_concurrency());
  return static_cast<int>(std::clamp<int64_t>(
      device.is_cpu ? cores : std::min(cores - 2, device.global_memory >> 30), 1, 32));
}

}  // namespace

Site::Site(const Options& options)
    : device(options.find_device()),
      info(driver::describe(device)),
      jobs(options.jobs.value_or(default_jobs(info))) {}

Crew Site::hire(WorkerCommand command) const {
  const std::vector<Device> all = devices();
  command.arguments.emplace_back("--device");
  command.arguments.push_back(
      std::to_string(std::find(all.begin(), all.end(), device) - all.begin()));
  return {std::move(command), info, jobs};
}

}  // namespace tilewright::tuner
