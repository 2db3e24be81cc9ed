// Keeps the host from running far ahead of the device. Else commands would fill memory, and an
// interrupted program would take minutes to end.
#pragma once

#include <algorithm>

namespace tilewright::driver {

/// Cuts a queue's launches into stretches of about a quarter of a second. The queue ends each with
/// a marker and waits for the marker before, so the device always has a whole stretch left to run.
class Backlog {
 public:
  /// Counts a launch that should take this long. Returns whether a new stretch begins with it.
  bool add(double seconds) {
    const bool is_full = filled_ >= stretch;
    filled_ = (is_full ? 0 : filled_) + slowness_ * std::max(seconds, stretch / max_launches);
    return is_full;
  }

  /// Learns from how long the host has just waited for a stretch.
  void note_wait(double seconds) {
    const double change = seconds > 2 * stretch   ? seconds / stretch
                          : seconds < stretch / 2 ? 0.5
                                                  : 1;
    slowness_ = std::clamp<double>(slowness_ * change, 1, max_launches);
  }

 private:
  static constexpr double stretch = 0.25;
  /// In a stretch. A marker costs about as much as a launch.
  static constexpr int max_launches = 2048;

  double filled_ = 0;
  /// How much longer than expected kernels have lately taken.
  double slowness_ = 1;
};

}  // namespace tilewright::driver
