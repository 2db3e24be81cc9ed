// The device that a command works on, and the workers for it.
#pragma once

#include "tuner/crew.hpp"
#include "tuner/options.hpp"

namespace tilewright::tuner {

struct Site {
  explicit Site(const Options& options);

  Crew hire(WorkerCommand command) const;

  Device device;
  DeviceInfo info;
  int jobs;
};

}  // namespace tilewright::tuner
