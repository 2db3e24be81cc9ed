// The steps in a recording, planned again.
#pragma once

#include <functional>

#include "kernel/declaration.hpp"
#include "tuner/cli/options.hpp"
#include "tuner/workload/table.hpp"

namespace tilewright::tuner {

struct WorkloadStep {
  const Template* tmpl = nullptr;
  /// Its problem has its formula.
  std::shared_ptr<const RecordedStep> recorded;
  /// Why this device cannot run it, and why it cannot be timed; empty if it can.
  std::string cannot_run{};
  std::string cannot_be_timed{};
};

/// Calls `take` with each row of the workloads, and with its step if it has one. A step that the
/// flags do not select is passed over. Says which columns it passes over.
/// Throws Error with the file, the line and the cause; also if `take` throws.
void read_workloads(const Options& options, const DeviceInfo& device,
                    const std::function<void(const WorkloadRow&, const WorkloadStep*)>& take);

/// The latest of each user's template that these files hold, but for those among `named`.
Declarations recorded_declarations(const std::vector<std::string>& files,
                                   const Declarations& named);

}  // namespace tilewright::tuner
