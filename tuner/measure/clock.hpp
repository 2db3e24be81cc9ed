// Time, and the user's wish to stop.
#pragma once

#include <chrono>
#include <csignal>

#include <tilewright/error.hpp>

namespace tilewright::tuner {

/// Seconds on a steady clock.
inline double now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

struct Interrupted : Error {
  using Error::Error;
};

inline volatile std::sig_atomic_t interrupted = 0;

/// Makes Ctrl-C, a scheduler's signals, and a closed terminal or pipe unwind the stack, so that
/// what was found is saved, and workers and scratch files go.
inline void catch_interrupts() {
  for (const int signal : {SIGINT, SIGTERM, SIGUSR1, SIGHUP, SIGPIPE}) {
    const auto before = std::signal(signal, [](int) { interrupted = 1; });
    if (signal == SIGHUP && before == SIG_IGN) std::signal(signal, SIG_IGN);  // Under nohup.
  }
  std::signal(SIGXFSZ, SIG_IGN);  // The write then fails, as on a full disk.
}

inline void check_interrupt() {
  if (interrupted != 0) throw Interrupted("interrupted");
}

}  // namespace tilewright::tuner
