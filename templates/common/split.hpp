// Scheduling a sum that is split over groups. See split.cl.
#pragma once

#include "kernel/variant.hpp"

namespace tilewright::kernels {

/// Parts of the result, each summed by several groups.
struct Split {
  int64_t parts;
  int64_t ways;
  /// The workspace for one way of all the parts.
  int64_t bytes_per_way;
};

/// `wanted` ways, or fewer if their workspace would pass the limit.
int64_t affordable_ways(int64_t wanted, int64_t bytes_per_way);

/// `main` alone if its last groups may finish the sums; else `main`, then `combine`. Gives both
/// kernels the workspace and the counters as their first arguments.
Schedule split_schedule(const Setting& setting, const Split& split, Launch main, Launch combine,
                        bool prefer_one_kernel = true);

}  // namespace tilewright::kernels
