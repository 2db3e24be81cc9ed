// The worker processes of one rank. Slot 0 times, and the others build.
#pragma once

#include <memory>
#include <optional>

#include "tuner/workers/worker.hpp"

namespace tilewright::tuner {

struct Answer {
  size_t slot;
  Reply reply;
};

class WorkerGroup {
 public:
  WorkerGroup() = default;
  WorkerGroup(const WorkerGroup&) = delete;
  WorkerGroup& operator=(const WorkerGroup&) = delete;
  virtual ~WorkerGroup() = default;

  /// To a slot that has no request.
  virtual void send(size_t slot, const Request& request) = 0;
  /// Stops a slot's work. No answer will come.
  virtual void cancel(size_t slot) = 0;
  /// May wait this long for an answer. Throws Error if the group cannot go on.
  virtual std::optional<Answer> receive(int milliseconds) = 0;
};

/// Child processes of this one.
std::unique_ptr<WorkerGroup> local_group(WorkerCommand command, const DeviceInfo& device,
                                         int builders);

}  // namespace tilewright::tuner
