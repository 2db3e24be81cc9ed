// The processes that `mpirun` or `srun` started together. Rank 0 exchanges text with each of the
// others. This is all that knows MPI.
#pragma once

#include <memory>
#include <optional>
#include <string>

namespace tilewright::tuner {

/// Where a process stands among the ranks.
struct RankInfo {
  int rank = 0;
  int ranks = 1;
  /// The lowest rank on its host.
  int host = 0;
  int rank_on_host = 0;
  int ranks_on_host = 1;
};

class Cluster {
 public:
  Cluster() = default;
  Cluster(const Cluster&) = delete;
  Cluster& operator=(const Cluster&) = delete;
  /// Tells those that it talks to, and waits until they have left too.
  virtual ~Cluster() = default;

  virtual const RankInfo& rank_info() const = 0;
  /// Does not wait. The text is not empty.
  virtual void send(int rank, std::string text) = 0;
  /// Does not wait.
  virtual std::optional<std::string> receive(int rank) = 0;
  /// Whether `receive` has come to the end of what that rank will send.
  virtual bool has_left(int rank) const = 0;
};

/// Null if this process was started alone, and MPI is then not touched; or if it was built without
/// MPI. Call before a driver is loaded.
std::unique_ptr<Cluster> join_cluster();

}  // namespace tilewright::tuner
