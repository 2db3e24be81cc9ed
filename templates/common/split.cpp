#include "templates/common/split.hpp"

#include <algorithm>

namespace tilewright::kernels {

int64_t affordable_ways(int64_t wanted, int64_t bytes_per_way) {
  return std::max<int64_t>(std::min(wanted, max_workspace_bytes / bytes_per_way), 1);
}

Schedule split_schedule(const Setting& setting, const Split& split, Launch main, Launch combine,
                        bool prefer_one_kernel) {
  const bool is_split = split.ways > 1;
  const bool counts = is_split && prefer_one_kernel && setting.device.groups_share_results &&
                      split.parts <= counter_count;
  Schedule schedule;
  schedule.workspace_bytes = is_split ? split.ways * split.bytes_per_way : 0;
  schedule.launches.push_back(std::move(main));
  if (is_split && !counts) schedule.launches.push_back(std::move(combine));
  for (Launch& launch : schedule.launches) {
    launch.arguments.insert(launch.arguments.begin(),
                            {{Argument::workspace, is_split}, {Argument::counters, counts}});
  }
  return schedule;
}

}  // namespace tilewright::kernels
