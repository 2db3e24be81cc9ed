// From workload files to the entries that they ask for.
#pragma once

#include "tuner/cli/options.hpp"

namespace tilewright::tuner {

/// Different shapes in all the files, counted for each entry.
constexpr size_t max_workload_shapes = 1 << 18;

/// About the least that a call takes.
constexpr double launch_microseconds = 5;

/// The tasks of the command line, or of its workloads. The latter have weights of 1, and calls if a
/// file gives any. Says what it leaves out because it cannot be tuned on this device. Throws Error
/// with the file, the line and the cause.
std::vector<Task> tasks_of(const Options& options, const DeviceInfo& device);

}  // namespace tilewright::tuner
