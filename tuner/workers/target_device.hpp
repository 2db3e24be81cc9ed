// The device that a process works on, and the workers for it.
#pragma once

#include "tuner/cli/options.hpp"
#include "tuner/workers/cluster.hpp"
#include "tuner/workers/pool.hpp"

namespace tilewright::tuner {

struct TargetDevice {
  /// The ranks of a host spread over its devices of the chosen kind, unless an index chose one.
  explicit TargetDevice(const Options& options, const RankInfo& rank_info = {});

  RankWorkers start_workers(WorkerCommand command) const;
  /// A pool of this process's workers alone.
  WorkerPool start_pool(WorkerCommand command) const;

  Device device;
  DeviceInfo info;
  /// Equal for the ranks that work on the very same device.
  std::string device_key;
  int jobs;
};

/// Changes with the text of any kernel, and with the parameters that templates declare.
std::string kernel_source_fingerprint(const Registry& templates);

}  // namespace tilewright::tuner
