#include "bench/peers/copy_kernel.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "bench/harness/timing.hpp"
#include "bench/peers/raw_kernel.hpp"

namespace bench {

Job fastest_copy(const DeviceOperands& operands) {
  struct Geometry {
    std::size_t group_size;
    std::size_t per_item;
  };
  const std::vector<Geometry> for_gpus{{128, 1}, {256, 1}, {256, 2}, {256, 4}};
  const std::vector<Geometry> for_cpus{{256, 1}, {1, 4096}, {1, 65536}};
  const tw::Array& output = operands.output;
  const std::size_t vectors = output.size() * tw::size_of(output.dtype()) / (4 * sizeof(float));

  std::vector<Job> jobs;
  for (const Geometry& geometry : output.context().device().is_gpu() ? for_gpus : for_cpus) {
    jobs.push_back(raw_kernel_job({"copy", fmt::format("-DPER_ITEM={}", geometry.per_item),
                                   vectors / geometry.per_item, geometry.group_size},
                                  operands));
  }
  const std::vector<double> times = time_interleaved(jobs, {.rounds = 3});
  return jobs[std::min_element(times.begin(), times.end()) - times.begin()];
}

}  // namespace bench
