/// One problem, made ready to run on one library.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include <tilewright/execution.hpp>

#include "bench/harness/operands.hpp"
#include "bench/harness/problem.hpp"

namespace bench {

/// A kernel of one work-item that keeps its queue busy, and the rest of the device idle.
struct Blocker {
  std::function<bool()> is_running;
  std::function<void()> wait;
};

/// The functions own the job's copies of the operands.
struct Job {
  std::string name{};
  /// One whole call, as a user would write it. It may return before the device has finished.
  std::function<void()> call{};
  /// Waits for the calls so far.
  std::function<void()> wait{};
  /// Waits, and copies the output to the host.
  std::function<void(void*)> read{};
  /// Runs, untimed, whenever this job takes its turn after another.
  std::function<void()> take_turn = [] {};
  /// Enqueues a blocker of that many steps after the calls so far, and hands all to the device.
  /// Empty if a call waits for its result.
  std::function<Blocker(std::uint32_t steps)> block{};

  // Only Tilewright's jobs have these two.
  /// The kernels launched so far.
  std::function<std::int64_t()> launches{};
  /// How a call would run now.
  std::function<std::vector<tilewright::StepInfo>()> explain{};
};

struct DeviceOperands;

struct Contender {
  /// Also the name of its jobs.
  std::string name;
  /// Its version, and whatever else its speed depends on.
  std::string details;
  std::function<Job(const BlasProblem&, const Operands&)> prepare;
  /// The same on given arrays, if it can work on Tilewright's.
  std::function<Job(const BlasProblem&, const DeviceOperands&)> prepare_on{};
};

}  // namespace bench
