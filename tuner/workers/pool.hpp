// Gives requests to the workers of all ranks: many compile, and one at a time times on a device.
#pragma once

#include <deque>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <set>

#include "tuner/workers/group.hpp"

namespace tilewright::tuner {

/// One rank's part in a pool.
struct RankWorkers {
  std::unique_ptr<WorkerGroup> group;
  /// Equal for ranks that share a device.
  std::string device;
  size_t builders = 1;
};

/// What a request mostly needs, and so which rank it goes to.
enum class Need { builder, timer };

class WorkerPool {
 public:
  /// With `takes_turns`, as on a CPU, nothing is compiled beside a device that is being timed.
  WorkerPool(std::vector<RankWorkers> ranks, bool takes_turns);

  /// Queues a request. Whatever programs its rank lacks are built first.
  void submit(Request request, Need need);
  /// Builds the programs for every device. Each reports for itself.
  void build_everywhere(const Request& request);
  /// Waits a moment for a request to be finished. Throws Interrupted, or Error if a rank fails.
  std::optional<Finished> advance();
  /// Forgets the requests that are not being timed yet.
  void drop_waiting();
  /// Forgets all requests, and stops whatever would be in the way of new ones.
  void cancel();

  bool is_idle() const;
  /// Whether a request with this need would start at once.
  bool has_room(Need need) const;
  bool takes_turns() const { return takes_turns_; }
  size_t ranks() const { return queues_.size(); }
  size_t builders() const;
  size_t devices() const { return devices_.size(); }
  /// About how long `build_everywhere` would take for this request, beside many like it.
  double seconds_to_build(const Request& request) const;
  /// The mean time that a program has taken to build.
  double seconds_for_program() const { return build_seconds_ / programs_built_; }

 private:
  /// A program that a request runs.
  struct MissingProgram {
    std::string key;
    size_t candidate;
    Sizes sizes;
  };
  struct Job {
    Request request;
    std::vector<MissingProgram> missing;
    /// Counts up as jobs are submitted.
    size_t number = 0;
    double compile_seconds = 0;
  };
  struct Build {
    Candidate candidate;
    std::vector<std::string> keys;
    double start;
  };
  struct RankQueue {
    RankWorkers workers;
    std::list<Job> waiting{};
    std::optional<Job> timing{};
    /// By slot.
    std::map<size_t, Build> builds{};
    std::set<std::string> built{};

    std::vector<MissingProgram> lacks(const Request& request) const;
    size_t ready() const;
    bool is_building(const std::string& key) const;
    void start_builds();
  };
  /// The ranks that share a device.
  using DeviceQueues = std::vector<RankQueue*>;

  bool has_room(const DeviceQueues& queues, const RankQueue& queue, Need need) const;
  void add_job(RankQueue& queue, Request request, Need need);
  void dispatch(const DeviceQueues& queues);
  static void start_timing(const DeviceQueues& queues);
  void take(RankQueue& queue, Answer answer);
  void take_build(RankQueue& queue, const Build& build, const Reply& reply);
  void finish(Job job, Reply reply);

  std::deque<RankQueue> queues_;
  std::map<std::string, DeviceQueues> devices_;
  bool takes_turns_;
  std::deque<Finished> finished_;
  size_t jobs_submitted_ = 0;
  /// These start with a guess.
  double build_seconds_ = 1;
  double programs_built_ = 1;
};

}  // namespace tilewright::tuner
