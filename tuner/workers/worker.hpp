// A worker process, seen from the tuner. Drivers compile one program at a time in a process, and
// some crash or hang on a bad kernel.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "support/process.hpp"
#include "tuner/measure/request.hpp"

namespace tilewright::tuner {

struct WorkerCommand {
  /// A program that calls `serve`, and its arguments.
  std::vector<std::string> arguments;
  /// Beside the tuner's own variables, or in their place.
  support::Environment environment{};
  /// A worker that takes this many seconds longer than its work should is taken to hang.
  double grace_seconds = 30;
};

/// Starts at the first request, and again after any failure. The process first says whether it has
/// reached the device, so that no candidate is blamed if it has not.
class Worker {
 public:
  explicit Worker(WorkerCommand command) : command_(std::move(command)) {}
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker() { stop(); }

  void start();
  void send(const Request& request, double seconds_allowed);
  /// Stops the process if it has a request.
  void cancel();
  bool is_busy() const { return request_.has_value(); }
  /// Where its reply comes; null unless it has a request.
  const support::Channel* awaited_channel() const {
    return is_busy() && channel_ ? &*channel_ : nullptr;
  }
  double deadline() const { return deadline_; }
  /// Call when the channel is readable, or else when the deadline has passed. Nothing if the reply
  /// is still to come. Throws Error if the process cannot start.
  std::optional<Reply> collect(bool readable);

 private:
  void forward();
  void collect_handshake(bool readable);
  support::ExitStatus stop();

  WorkerCommand command_;
  std::optional<support::Process> process_;
  std::optional<support::Channel> channel_;
  double deadline_ = 0;
  bool is_ready_ = false;
  int failed_starts_ = 0;
  std::optional<Request> request_;
  /// The users' templates that this process has been sent.
  std::set<const Template*> sent_;
  double seconds_allowed_ = 0;
};

}  // namespace tilewright::tuner
