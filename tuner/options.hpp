// The command line.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <tilewright/device.hpp>
#include <tilewright/error.hpp>

#include "tuner/task.hpp"

namespace tilewright::tuner {

/// The command line is wrong.
struct UsageError : Error {
  using Error::Error;
};

enum class Command { tune, devices, show, check, explain, help, worker };

struct Options {
  Command command = Command::tune;
  /// What `show` and `check` read, or what tuning writes.
  std::string file;
  std::string device;
  /// In row-major terms, each with the shapes that were asked for, if any.
  std::vector<Task> tasks;
  double budget = 300;
  std::optional<int> jobs;
  uint64_t seed = 0;
  bool prints_json = false;

  Device find_device() const {
    return device.empty() ? default_device() : tilewright::find_device(device);
  }
};

/// The arguments after the program's name. Throws UsageError.
Options parse_options(const std::vector<std::string>& arguments);

std::string help_text();

}  // namespace tilewright::tuner
