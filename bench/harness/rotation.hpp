/// Keeps operands out of a GPU's cache, as a model's weights are: each call takes the next copy.
#pragma once

#include <cstdint>
#include <vector>

#include "bench/harness/job.hpp"

namespace bench {

/// About four times the L2 cache of an H100 or H200. NVIDIA's OpenCL does not report that size.
inline constexpr std::int64_t rotated_bytes = 192 << 20;
inline constexpr int max_copies = 64;

/// How many copies of the operands fill `rotated_bytes`, up to `max_copies`.
int copies_to_rotate(const Operands& operands);
int copies_to_rotate(std::int64_t bytes);

/// Calls these jobs in turn, starting with the first, and reads the output of the latest call.
Job rotating(std::vector<Job> jobs);

/// The same for the jobs that `prepare` makes of each copy.
template <class Copy>
Job rotating(const std::vector<Copy>& copies, const auto& prepare) {
  std::vector<Job> jobs;
  jobs.reserve(copies.size());
  for (const Copy& copy : copies) jobs.push_back(prepare(copy));
  return rotating(std::move(jobs));
}

}  // namespace bench
