// What `tune` says on standard error while it works.
#pragma once

#include <string>

namespace tilewright::tuner {

/// Prints a line, with its control characters spelt out. It does not throw if the terminal is gone.
void say(const std::string& line);

/// A bar; where standard error is no terminal, an occasional line.
class Progress {
 public:
  /// For work that began at `start` and is to last until `deadline`, both by `now`.
  Progress(std::string title, double start, double deadline);

  /// Whether `show` would print.
  bool is_due() const;
  void show(const std::string& status);
  /// For work that has no deadline.
  void show(double fraction_done, const std::string& status);
  void finish(const std::string& status);

 private:
  void print(double fraction, const std::string& status, bool last);

  std::string title_;
  double start_;
  double deadline_;
  double last_shown_;
  bool on_terminal_;
};

}  // namespace tilewright::tuner
