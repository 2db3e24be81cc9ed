// What a worker does on the device: compile, verify and time.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include "templates/builtin.hpp"
#include "tuner/measure/gpu_clock.hpp"
#include "tuner/measure/long_sums.hpp"
#include "tuner/measure/request.hpp"
#include "tuner/measure/rounds.hpp"
#include "tuner/measure/step_arrays.hpp"
#include "tuner/measure/verifier.hpp"

namespace tilewright::tuner {

class Runner {
 public:
  explicit Runner(const Device& device, Registry templates = kernels::builtin_templates());
  Runner(const Runner&) = delete;
  Runner& operator=(const Runner&) = delete;
  virtual ~Runner() = default;

  const Registry& templates() const { return templates_; }
  /// Takes on a user's template.
  void add_template(Template tmpl);
  Reply handle(const Request& request);

 protected:
  // The two ways in which a candidate reaches the device. Tests plant faults in them.
  virtual std::vector<Event> launch(const Candidate& candidate, const Statement& statement);
  /// The time that a call takes when many run in a row, from `calls` of them, in microseconds.
  virtual double time(const Candidate& candidate, const Statement& statement, int64_t calls);

 private:
  void begin(const Task& task);
  void select(const Candidate& candidate);
  void verify(const Candidate& candidate, const Sizes& sizes, bool is_small);
  void verify_small(const Candidate& candidate, const Sizes& sizes);
  StepArrays& arrays_of(const RecordedStep& step);
  void verify_step(const Candidate& candidate, const RecordedStep& step);
  /// Does with a recorded step what a request asks that is not timed.
  void prepare_step(const Request& request, const RecordedStep& step);
  double screen(const Candidate& candidate, const Statement& statement, double to_beat);
  void run_rounds(const std::vector<Candidate>& candidates, const Statement& statement,
                  Rounds& rounds);
  /// Adds the candidates' times on one of the request's shapes to the reply.
  void compare(const Request& request, size_t shape, Reply& reply);
  bool uses_wall_clock();
  int64_t calls_for(double microseconds);

  Registry templates_;
  Context context_;
  DeviceInfo device_;
  bool is_cpu_;
  /// Only a worker that times needs one.
  std::optional<GpuClock> gpu_clock_;
  std::optional<bool> lacks_timer_;
  /// By a call on the shape that is being timed.
  double bytes_moved_ = 0;
  /// This and all below are for the task of the latest request.
  std::optional<Verifier> verifier_;
  std::optional<LongSums> long_sums_;
  std::optional<Candidate> selected_;
  /// Which candidates have passed on which classes of shape.
  std::set<std::string> verified_;
  /// By graph.
  std::map<std::string, StepArrays> step_arrays_;
  /// Runs recorded steps with the choices that candidates are compared with.
  std::optional<Queue> baseline_;
};

/// A worker's life: tells the tuner whether `make_runner` succeeded, and answers requests until the
/// tuner is gone. Returns the exit code.
int serve(const std::function<std::unique_ptr<Runner>()>& make_runner);

}  // namespace tilewright::tuner
