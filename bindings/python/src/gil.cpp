#include "gil.hpp"

#include <pthread.h>
#include <unistd.h>

#include <atomic>

namespace tilewright::python {
namespace {

std::atomic<int> running_calls = 0;

}  // namespace

Released::Released() {
  ++running_calls;
  thread_ = PyEval_SaveThread();
}

Released::~Released() {
  --running_calls;
  try {
    PyEval_RestoreThread(thread_);
  } catch (...) {
    // Before 3.14, an exiting interpreter ends a daemon thread here by unwinding its stack, which
    // would abort the process. Park the thread, as later versions do.
    for (;;) pause();
  }
}

void wait_for_calls_at_exit() {
  pthread_atfork(nullptr, nullptr, [] { running_calls = 0; });
  // By then no thread can take the GIL, and so none can start a call.
  Py_AtExit([] {
    while (running_calls > 0) usleep(1000);
  });
}

}  // namespace tilewright::python
