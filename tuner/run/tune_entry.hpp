// Tuning one entry: time what look-up gives now, search, compare the finalists, fit, verify.
#pragma once

#include <tilewright/error.hpp>

#include "profile/library.hpp"
#include "tuner/run/finals.hpp"

namespace tilewright::tuner {

struct EntryResult {
  Task task;
  std::vector<Trial> trials;
  std::vector<Improvement> improvements;
  Finals finals;
  /// Its entry has a coverage if it is to speak for all sizes.
  Fit fit;
  double seconds = 0;
  /// False for the best so far of a tuning that was interrupted. That may have no shapes.
  bool is_complete = true;
};

/// For a task that is to be tuned between these times on the journal's clock.
EntrySetup setup_for(const Task& task, profile::Library& library, double from, double until);

/// Goes on from wherever the journal stands, which must have the entry's setup. Ends at about the
/// time that gives, and hurries as it nears `limit`. `related` entries suggest candidates. Throws
/// NothingWorks if no candidate runs at all.
EntryResult tune_entry(const Task& task, Resources resources, profile::Library& library,
                       const std::vector<const profile::Entry*>& related, double limit,
                       uint64_t seed);

struct NothingWorks : Error {
  using Error::Error;
};

}  // namespace tilewright::tuner
