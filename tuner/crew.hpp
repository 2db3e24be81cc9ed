// The workers: many that compile, and one that times.
#pragma once

#include <deque>
#include <filesystem>
#include <memory>
#include <optional>

#include "tuner/worker.hpp"

namespace tilewright::tuner {

/// A request that has been answered. If building failed, that is the reply.
struct Finished {
  Request request;
  Reply reply;
};

class Crew {
 public:
  Crew(WorkerCommand command, const DeviceInfo& device, int builders);
  Crew(const Crew&) = delete;
  Crew& operator=(const Crew&) = delete;
  ~Crew();

  /// Queues a request. Unless `is_built`, its first candidate goes to a builder first.
  void submit(Request request, bool is_built);
  /// Waits until some worker is done. Nothing if that only moved a request on to be timed.
  std::optional<Finished> advance();
  /// Runs a request whose candidates are built. The crew must be idle.
  Reply run(Request request);

  bool is_idle() const;
  /// Whether a request of either kind would start at once.
  bool wants_to_build() const;
  bool wants_to_time() const;
  /// On a CPU, compiling and timing take turns.
  bool takes_turns() const { return device_.is_cpu; }
  size_t builders() const { return posts_.size() - 1; }

 private:
  struct Post {
    std::unique_ptr<Worker> worker;
    std::optional<Request> request;
  };

  void disband();
  size_t busy_builders() const;
  bool is_timing() const { return posts_.front().request.has_value(); }
  void dispatch();
  void assign(Post& post, std::deque<Request>& waiting, bool builds);
  std::pair<Post*, bool> wait_for_any();

  DeviceInfo device_;
  double patience_;
  std::filesystem::path scratch_;
  /// The first times; the others build.
  std::vector<Post> posts_;
  std::deque<Request> to_build_;
  std::deque<Request> to_time_;
};

}  // namespace tilewright::tuner
