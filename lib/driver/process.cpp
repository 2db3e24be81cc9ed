#include "driver/process.hpp"

#include <atomic>
#include <mutex>
#include <set>

#include <tilewright/error.hpp>

#include "driver/queue.hpp"
#include "support/lifetime.hpp"

namespace tilewright::driver {
namespace {

std::atomic<bool> exiting = false;

struct LiveQueues {
  std::mutex mutex;
  std::set<Queue*> queues;
};

LiveQueues& live() {
  static auto& instance = *new LiveQueues;  // Outlives every static Array.
  return instance;
}

void drain_queues() {
  if (support::thread_loss() != support::ThreadLoss::none || exiting.exchange(true)) return;
  const std::lock_guard lock(live().mutex);
  for (Queue* queue : live().queues) queue->try_to_finish();
}

}  // namespace

void enter_opencl() {
  const support::ThreadLoss loss = support::thread_loss();
  if (loss == support::ThreadLoss::exit)
    throw DeviceError("OpenCL cannot be used while an exiting program unloads its DLLs");
  if (loss == support::ThreadLoss::fork) {
    throw DeviceError(
        "OpenCL cannot be used in a process that was forked after its first use; start the child "
        "with exec (in Python, multiprocessing's 'spawn' method)");
  }
}

bool may_release() { return !exiting && support::thread_loss() == support::ThreadLoss::none; }

void drain_at_exit(Queue& queue) {
  support::set_exit_action(drain_queues);
  const std::lock_guard lock(live().mutex);
  live().queues.insert(&queue);
}

void forget_at_exit(Queue& queue) {
  const std::lock_guard lock(live().mutex);
  live().queues.erase(&queue);
}

}  // namespace tilewright::driver
