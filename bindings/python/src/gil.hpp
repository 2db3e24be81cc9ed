// Letting other Python threads run during a call. Any call may compile, or wait for a thread that
// does, so all that take a context's lock release the GIL.
#pragma once

#include "bindings.hpp"

namespace tilewright::python {

/// Releases the GIL while it lives. Unlike nanobind's guard, it is safe in a daemon thread at exit.
class Released {
 public:
  Released();
  Released(const Released&) = delete;
  Released& operator=(const Released&) = delete;
  ~Released();

 private:
  PyThreadState* thread_;
};

/// For functions whose arguments nanobind converts.
using Releases = nb::call_guard<Released>;

template <class Call>
auto released(const Call& call) {
  const Released guard;
  return call();
}

/// Keeps the process from tearing the driver down under a daemon thread's call.
void wait_for_calls_at_exit();

}  // namespace tilewright::python
