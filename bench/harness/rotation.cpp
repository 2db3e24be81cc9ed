#include "bench/harness/rotation.hpp"

#include <algorithm>
#include <memory>

namespace bench {

int copies_to_rotate(const Operands& operands) {
  std::int64_t bytes = operands.output.size();
  for (Bytes input : operands.inputs) bytes += input.size();
  return copies_to_rotate(bytes);
}

int copies_to_rotate(std::int64_t bytes) {
  return std::min<std::int64_t>((rotated_bytes + bytes - 1) / bytes, max_copies);
}

Job rotating(std::vector<Job> jobs) {
  Job job = jobs.at(0);
  if (jobs.size() == 1) return job;
  const auto latest = std::make_shared<std::size_t>(jobs.size() - 1);
  const auto ring = std::make_shared<const std::vector<Job>>(std::move(jobs));
  job.call = [=] {
    *latest = (*latest + 1) % ring->size();
    (*ring)[*latest].call();
  };
  job.read = [=](void* host) { (*ring)[*latest].read(host); };
  return job;
}

}  // namespace bench
