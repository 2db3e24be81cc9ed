// Where a search starts.
#pragma once

#include "profile/profile.hpp"
#include "tuner/search/search.hpp"

namespace tilewright::tuner {

/// Suggests the candidates of the entries, each for a shape that it won, and the untuned choices.
/// Their templates must have the same sizes as the task's.
void suggest_starts(Search& search, const Task& task, const DeviceInfo& device,
                    const std::vector<const profile::Entry*>& entries);

}  // namespace tilewright::tuner
