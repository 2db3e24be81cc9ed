// What workers are asked, and what they answer.
#pragma once

#include <string>
#include <vector>

#include "tuner/search/task.hpp"

namespace tilewright::tuner {

/// What to do with each candidate on each shape.
enum class Action {
  /// Compile.
  build,
  /// Verify on a small shape that uses the same program, and time once.
  screen,
  /// The same, then time the best few again, interleaved. The first candidate is always among them.
  compare,
  /// The same, but in haste: a tuning that goes on later compares again.
  quick_compare,
  /// Verify on the shape itself.
  verify,
  /// Test the device itself; see check/requests.hpp.
  check,
};

struct Request {
  Action action = Action::build;
  const Template* tmpl = nullptr;
  DType dtype = float32;
  Precision precision = Precision::ieee;
  std::vector<Candidate> candidates{};
  std::vector<Sizes> shapes{};
  /// For each shape, the best time so far, or 0. What is far slower is not timed carefully.
  std::vector<double> to_beat{};
  /// These are for `check` alone.
  std::vector<std::string> operations{};
  Shape reduced_shape{};
  int64_t reduced_axis = 0;
  /// As in Task, but with the steps of these shapes alone.
  std::string pattern{};
  std::string formula{};
  RecordedSteps steps{};

  void add_shape(const Task& task, const Sizes& sizes, double time_to_beat = 0);

  /// With no shapes.
  Task task() const;
  bool is_timed() const { return action > Action::build && action < Action::verify; }
};

/// With no time to beat.
Request request_for(const Task& task, Action action, std::vector<Candidate> candidates,
                    const std::vector<Sizes>& shapes);

/// The kinds of failure, under the names that the T4 format gives them.
enum class FailureKind { runtime, compile, correctness, timeout };

struct Reply {
  /// Empty if all went well.
  std::string failure{};
  FailureKind fault = FailureKind::runtime;
  /// For each shape in turn, each candidate's time.
  std::vector<double> microseconds{};
  /// Whether the rounds of a comparison disagreed, as they do on a busy device.
  bool was_disturbed = false;
  /// Whether the driver's events tell nothing, so that only the wall clock can time.
  bool lacks_timer = false;
};

/// A request that has been answered. If building failed, that is the reply.
struct Finished {
  Request request;
  Reply reply;
  double compile_seconds = 0;
};

/// Whether a reply that is no failure has all the times that were asked for, and they can be true.
bool is_plausible(const Request& request, const Reply& reply);

}  // namespace tilewright::tuner
