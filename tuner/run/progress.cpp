#include "tuner/run/progress.hpp"

#include <algorithm>
#include <cstdio>

#include <fmt/core.h>

#include "support/terminal.hpp"
#include "tuner/measure/clock.hpp"

namespace tilewright::tuner {

void say(const std::string& line) {
  const char* const clear = support::is_terminal(stderr) ? "\r\x1b[K" : "";
  support::write_text(stderr, clear + support::printable(line) + '\n');
}

Progress::Progress(std::string title, double start, double deadline)
    : title_(std::move(title)),
      start_(start),
      deadline_(deadline),
      last_shown_(now()),
      on_terminal_(support::is_terminal(stderr)) {
  if (on_terminal_) print(0, "starting", false);
}

bool Progress::is_due() const { return now() - last_shown_ >= (on_terminal_ ? 0.1 : 20); }

void Progress::show(const std::string& status) {
  if (!is_due()) return;
  print(std::clamp((now() - start_) / std::max(deadline_ - start_, 1e-3), 0.0, 0.99), status,
        false);
}

void Progress::show(double fraction_done, const std::string& status) {
  if (is_due()) print(fraction_done, status, false);
}

void Progress::finish(const std::string& status) { print(1, status, true); }

void Progress::print(double fraction, const std::string& status, bool last) {
  constexpr int width = 16;
  last_shown_ = now();
  const std::string filled(static_cast<size_t>(fraction * width), '#');
  const std::string line = fmt::format("{:<25} [{:.<{}}] {:3.0f} s  {}", title_, filled, width,
                                       last_shown_ - start_, status);
  if (last || !on_terminal_) return say(line);
  support::write_text(stderr, "\r\x1b[K" + line);
  std::fflush(stderr);
}

}  // namespace tilewright::tuner
