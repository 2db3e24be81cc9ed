// Finding where a workload spends its time.
#pragma once

#include "profile/library.hpp"
#include "tuner/run/entry_tuning.hpp"

namespace tilewright::tuner {

/// Tasks that have no calls come back as they are. Otherwise each shape's weight becomes its calls
/// times the microseconds of its present choice, and tasks and shapes come weightiest first.
/// Entries that are worth none of the budget are left out, with a word.
std::vector<Task> weigh(std::vector<Task> tasks, Resources resources, profile::Library& library,
                        double budget);

}  // namespace tilewright::tuner
