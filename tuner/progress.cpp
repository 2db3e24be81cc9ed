#include "tuner/progress.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include <fmt/core.h>

#include "tuner/clock.hpp"

namespace tilewright::tuner {

Progress::Progress(std::string title, double deadline)
    : title_(std::move(title)),
      start_(now()),
      deadline_(deadline),
      last_shown_(start_),
      on_terminal_(isatty(STDERR_FILENO) != 0) {
  if (on_terminal_) print(0, "starting", false);
}

void Progress::show(const std::string& status) {
  if (now() - last_shown_ < (on_terminal_ ? 0.1 : 20)) return;
  print(std::clamp((now() - start_) / std::max(deadline_ - start_, 1e-3), 0.0, 0.99), status,
        false);
}

void Progress::finish(const std::string& status) { print(1, status, true); }

void Progress::print(double fraction, const std::string& status, bool last) {
  constexpr int width = 16;
  last_shown_ = now();
  const std::string filled(static_cast<size_t>(fraction * width), '#');
  fmt::print(stderr, "{}{:<23} [{:.<{}}] {:3.0f} s  {}{}", on_terminal_ ? "\r\x1b[K" : "", title_,
             filled, width, last_shown_ - start_, status, last || !on_terminal_ ? "\n" : "");
  std::fflush(stderr);
}

}  // namespace tilewright::tuner
