// Sharing a tuning's time among its entries, and fitting their shapes to it.
#pragma once

#include <span>

#include "tuner/search/task.hpp"

namespace tilewright::tuner {

/// With less time than this, an entry could compile nothing new.
constexpr double min_entry_seconds = 4;

/// How much an entry matters beside the others.
double weight_of(const Task& task);

/// For a tuning of all templates: leaves out the patterns that have less than a whole share, with a
/// word, unless the budget has ample time for all.
std::vector<Task> without_minor_patterns(std::vector<Task> tasks, double budget);

/// Of `seconds`, those for the first of these tasks.
double share_of(std::span<const Task> tasks, double seconds);

/// When an entry that is to be tuned between these times must be done at the latest. Later entries
/// make up for what it takes beyond its share.
double limit_for(double from, double until, double budget);

/// The task with as many shapes as the time allows: default ones, or a workload's weightiest.
/// Throws Error if no default shape fits the device.
Task with_shapes(Task task, const DeviceInfo& device, double seconds, uint64_t seed);

}  // namespace tilewright::tuner
