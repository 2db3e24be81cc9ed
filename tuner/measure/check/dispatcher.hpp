// Runs the checks in worker processes, so that a driver that crashes or stalls is only a finding.
#pragma once

#include <string>
#include <vector>

#include "tuner/workers/pool.hpp"

namespace tilewright::tuner::device_check {

struct Findings {
  /// One for each operation at each width and dtype, and for each template at each shape.
  size_t checks = 0;
  /// Those that were left out, after an interrupt or too many stalls.
  size_t skipped = 0;
  /// In the order of the requests.
  std::vector<std::string> faults;
};

/// Shows progress on standard error.
Findings run_requests(const std::vector<Request>& requests, const RankWorkers& workers);

}  // namespace tilewright::tuner::device_check
