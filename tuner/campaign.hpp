// Tuning one entry: time what look-up gives now, search, compare the finalists, fit, verify.
#pragma once

#include "profile/library.hpp"
#include "tuner/crew.hpp"
#include "tuner/fitting.hpp"

namespace tilewright::tuner {

struct Result {
  Task task;
  std::vector<Trial> trials;
  Finals finals;
  /// Its entry has a coverage if it is to speak for all sizes.
  Fit fit;
};

/// Ends at about `deadline`, but always times the incumbents. `earlier` are this run's results so
/// far, which suggest candidates as the library's profiles do. Throws Error if nothing runs at all.
Result run_campaign(const Task& task, const DeviceInfo& device, profile::Library& library,
                    const std::vector<Result>& earlier, Crew& crew, double deadline, uint64_t seed);

}  // namespace tilewright::tuner
