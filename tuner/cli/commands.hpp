// The commands of `tune`. Each prints its results, and returns the exit code or throws Error.
#pragma once

#include "tuner/cli/options.hpp"
#include "tuner/workers/cluster.hpp"
#include "tuner/workers/worker.hpp"

namespace tilewright::tuner {

/// `worker` starts a process that serves requests; "--device INDEX" is added to it.
int tune(const Options& options, const WorkerCommand& worker, Cluster* cluster = nullptr);
int create_template(const Options& options);
int check_profile(const Options& options, const WorkerCommand& worker);
int check_device(const Options& options, WorkerCommand worker);

int merge_profiles(const Options& options);
int compile_workload(const Options& options);

int list_devices(const Options& options);
int show_profile(const Options& options);
int explain_choice(const Options& options);

/// Names, on standard error, the templates that a profile has entries of and the registry lacks.
void say_what_is_unread(const profile::Profile& profile, const Registry& templates);

}  // namespace tilewright::tuner
