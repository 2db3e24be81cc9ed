// The commands of `tune`. Each prints its results, and returns the exit code or throws Error.
#pragma once

#include "tuner/cli/options.hpp"
#include "tuner/workers/worker.hpp"

namespace tilewright::tuner {

/// `worker` starts a process that serves requests; "--device INDEX" is added to it.
int tune(const Options& options, const WorkerCommand& worker);
int check_profile(const Options& options, const WorkerCommand& worker);
int check_device(const Options& options, WorkerCommand worker);

int merge_profiles(const Options& options);

int list_devices(const Options& options);
int show_profile(const Options& options);
int explain_choice(const Options& options);

}  // namespace tilewright::tuner
