// A progress bar on standard error. Where that is no terminal, an occasional line.
#pragma once

#include <string>

namespace tilewright::tuner {

class Progress {
 public:
  /// For work that is to last until `deadline`.
  Progress(std::string title, double deadline);

  void show(const std::string& status);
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
