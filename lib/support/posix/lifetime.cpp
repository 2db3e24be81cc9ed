#include "support/lifetime.hpp"

#include <pthread.h>
#include <unistd.h>

#include <atomic>

namespace tilewright::support {
namespace {

std::atomic<bool> forked = false;
std::atomic<void (*)()> exit_action = nullptr;

struct ExitGuard {
  ~ExitGuard() {
    if (const auto action = exit_action.load()) action();
  }
};

// exit() destroys its thread's thread-local objects first, whereas an atexit handler would run
// after the statics that the driver's compiler made later than it was registered. The driver may
// have thread-local objects too, so a guard made after its first call is best. The one made on
// loading serves programs whose main thread never calls it.
enum class Moment { loading, first_action };

template <Moment>
bool guard_exit() {
  if (gettid() != getpid()) return false;
  thread_local ExitGuard guard;
  return true;
}

[[maybe_unused]] const bool guarded = guard_exit<Moment::loading>();

}  // namespace

ThreadLoss thread_loss() {
  [[maybe_unused]] static const int watching =
      pthread_atfork(nullptr, nullptr, [] { forked = true; });
  return forked.load(std::memory_order_relaxed) ? ThreadLoss::fork : ThreadLoss::none;
}

void set_exit_action(void (*action)()) {
  exit_action = action;
  guard_exit<Moment::first_action>();
}

}  // namespace tilewright::support
