// Time, and the user's wish to stop.
#pragma once

#include <chrono>

#include <tilewright/error.hpp>

#include "support/interrupts.hpp"

namespace tilewright::tuner {

/// Seconds on a steady clock.
inline double now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

struct Interrupted : Error {
  using Error::Error;
};

/// Unwinds the stack, so that what was found is saved, and workers and scratch files go.
inline void check_interrupt() {
  if (support::is_interrupted()) throw Interrupted("interrupted");
}

}  // namespace tilewright::tuner
