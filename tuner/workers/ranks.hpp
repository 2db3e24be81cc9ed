// One search on many ranks. Rank 0 decides all and writes the files; the others lend it their
// workers.
#pragma once

#include "tuner/workers/target_device.hpp"

namespace tilewright::tuner {

/// On rank 0: its own workers, and those of the other ranks if there is a cluster. Throws Error
/// that names any rank with another kind of device, another command or another build.
WorkerPool start_pool_on_ranks(const Options& options, const TargetDevice& target,
                               const WorkerCommand& worker, Cluster* cluster);

/// On the other ranks: works until rank 0 is done. Rank 0 reports all errors.
void serve_rank_zero(const Options& options, const WorkerCommand& worker, Cluster& cluster);

/// The declarations in these files. Only rank 0 reads them, and sends them to the others, which get
/// nothing if it fails. `cluster` may be null.
std::optional<Declarations> share_declarations(const Preamble& preamble, Cluster* cluster);

}  // namespace tilewright::tuner
