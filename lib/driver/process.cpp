#include "driver/process.hpp"

#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <mutex>
#include <set>

#include <tilewright/error.hpp>

#include "driver/queue.hpp"

namespace tilewright::driver {
namespace {

std::atomic<bool> forked = false;
std::atomic<bool> exiting = false;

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
    if (forked || exiting.exchange(true)) return;
    const std::lock_guard lock(live().mutex);
    for (Queue* queue : live().queues) queue->try_to_finish();
  }
};

// exit() destroys its thread's thread-local objects first, whereas an atexit handler would run
// after the statics that the driver's compiler made later than it was registered. The driver may
// have thread-local objects too, so a guard made after its first call is best. The one made on
// loading serves programs whose main thread makes no queue.
enum class Moment { loading, first_queue };

template <Moment>
bool guard_exit() {
  if (gettid() != getpid()) return false;
  thread_local ExitGuard guard;
  return true;
}

[[maybe_unused]] const bool guarded = guard_exit<Moment::loading>();

}  // namespace

void enter_opencl() {
  [[maybe_unused]] static const int watching =
      pthread_atfork(nullptr, nullptr, [] { forked = true; });
  if (forked.load(std::memory_order_relaxed)) {
    throw DeviceError(
        "OpenCL cannot be used in a process that was forked after its first use; start the child "
        "with exec (in Python, multiprocessing's 'spawn' method)");
  }
}

bool may_release() { return !forked && !exiting; }

void drain_at_exit(Queue& queue) {
  guard_exit<Moment::first_queue>();
  const std::lock_guard lock(live().mutex);
  live().queues.insert(&queue);
}

void forget_at_exit(Queue& queue) {
  const std::lock_guard lock(live().mutex);
  live().queues.erase(&queue);
}

}  // namespace tilewright::driver
