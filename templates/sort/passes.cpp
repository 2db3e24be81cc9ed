#include "templates/sort/passes.hpp"

#include <bit>

namespace tilewright::kernels {

PassSchedule::PassSchedule(const Problem& problem, int64_t needed)
    : problem_(problem), passes_(needed == 1 ? 1 : round_up(needed, 2)) {
  const int64_t elements = problem.sizes["batch"] * problem.sizes["N"];
  for (const auto& [bytes, spare] : {std::pair(key_bytes(problem), "has_spare_keys"),
                                     std::pair(carried_bytes(problem), "has_spare_values")}) {
    const bool is_lent = problem.detail(spare, 0) != 0;
    buffers_.push_back(add_scratch(passes_ > 1 ? elements * bytes : 0));
    buffers_.push_back(add_scratch(passes_ > 2 && !is_lent ? elements * bytes : 0));
    schedule_.writes_early = schedule_.writes_early || (passes_ > 2 && is_lent);
  }
}

Argument PassSchedule::add_scratch(int64_t bytes) {
  // A sort has no workspace, so that stands for a null pointer.
  if (bytes == 0) return {Argument::workspace, 0};
  schedule_.scratch_bytes.push_back(bytes);
  return {Argument::scratch, std::ssize(schedule_.scratch_bytes) - 1};
}

void PassSchedule::add(int64_t pass, Launch launch) {
  std::vector<Argument> arguments = indices({problem_.sizes["batch"], problem_.sizes["N"], pass,
                                             pass == 0 ? 1 : 0, pass == passes_ - 1 ? 1 : 0});
  arguments.insert(arguments.end(), buffers_.begin(), buffers_.end());
  launch.arguments.insert(launch.arguments.begin(), arguments.begin(), arguments.end());
  schedule_.launches.push_back(std::move(launch));
}

Schedule PassSchedule::finish(std::vector<double> effort) && {
  effort.insert(effort.begin(), {static_cast<double>(schedule_.launches.size()),
                                 problem_.sizes.volume() * static_cast<double>(passes_ - 1)});
  schedule_.effort = std::move(effort);
  return std::move(schedule_);
}

int64_t count_merge_passes(const Problem& problem, int64_t run) {
  return std::bit_width(
      static_cast<uint64_t>(ceil_power_of_two(ceil_div(problem.sizes["N"], run))));
}

}  // namespace tilewright::kernels
