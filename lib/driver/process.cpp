#include "driver/process.hpp"

#include <pthread.h>

#include <atomic>
#include <mutex>
#include <set>

#include <tilewright/error.hpp>

#include "driver/queue.hpp"

namespace tilewright::driver {
namespace {

std::atomic<bool> forked = false;

struct LiveQueues {
  std::mutex mutex;
  std::set<Queue*> queues;
};

LiveQueues& live() {
  static auto& instance = *new LiveQueues;  // Outlives every static Array.
  return instance;
}

struct ExitGuard {
  ~ExitGuard() {
    if (forked) return;
    const std::lock_guard lock(live().mutex);
    for (Queue* queue : live().queues) clFinish(queue->native());
  }
};

// exit() destroys its thread's thread-local objects first, whereas an atexit handler would run
// after the statics that the driver's compiler made later than it was registered.
const bool guarding_exit = [] {
  thread_local ExitGuard guard;
  return true;
}();

}  // namespace

void enter_opencl() {
  [[maybe_unused]] static const int watching =
      pthread_atfork(nullptr, nullptr, [] { forked = true; });
  if (is_forked()) {
    throw DeviceError(
        "OpenCL cannot be used in a process that was forked after its first use; start the child "
        "with exec (in Python, multiprocessing's 'spawn' method)");
  }
}

bool is_forked() { return forked.load(std::memory_order_relaxed); }

void drain_at_exit(Queue& queue) {
  const std::lock_guard lock(live().mutex);
  if (guarding_exit) live().queues.insert(&queue);
}

void forget_at_exit(Queue& queue) {
  const std::lock_guard lock(live().mutex);
  live().queues.erase(&queue);
}

}  // namespace tilewright::driver
