#include "tuner/measure/runner.hpp"

#include <algorithm>
#include <cmath>
#include <ctime>

#include <fmt/core.h>
#include <tilewright/error.hpp>

#include "driver/devices.hpp"
#include "kernel/candidate.hpp"
#include "runtime/execution.hpp"
#include "support/process.hpp"
#include "templates/declared/declared.hpp"
#include "tuner/measure/check/checks.hpp"
#include "tuner/measure/clock.hpp"
#include "tuner/measure/context.hpp"
#include "tuner/workers/protocol.hpp"

namespace tilewright::tuner {
namespace {

/// A candidate this much slower than the best needs no second look.
constexpr double hopeless = 1.3;

struct WrongResult : Error {
  using Error::Error;
};

}  // namespace

Runner::Runner(const Device& device, Registry templates)
    : templates_(std::move(templates)),
      context_(context_with(templates_, device, {.profiling = device.is_gpu()})),
      device_(driver::describe(device)),
      is_cpu_(!device.is_gpu()) {
  context_.search_profiles(false);
}

void Runner::add_template(Template tmpl) {
  runtime::add_template(context_, templates_.add(std::move(tmpl)));
}

std::vector<Event> Runner::launch(const Candidate&, const Statement& statement) {
  return enqueue(statement).events;
}

bool Runner::uses_wall_clock() {
  if (!is_cpu_ && !gpu_clock_) gpu_clock_.emplace(context_);
  return is_cpu_ || !gpu_clock_->works();
}

double Runner::time(const Candidate& candidate, const Statement& statement, int64_t calls) {
  const bool by_wall_clock = uses_wall_clock();
  std::vector<std::vector<Event>> launched;
  launched.reserve(calls);
  const double start = now();
  for (int64_t call = 0; call < calls; ++call) {
    if (!by_wall_clock) gpu_clock_->evict_for(bytes_moved_);
    launched.push_back(launch(candidate, statement));
  }
  context_.synchronize();
  if (by_wall_clock) return (now() - start) * 1e6 / static_cast<double>(calls);

  double least = INFINITY;
  for (const std::vector<Event>& events : launched)
    least = std::min(least, gpu_clock_->microseconds(events));
  return least;
}

int64_t Runner::calls_for(double microseconds) {
  const double long_enough = uses_wall_clock() ? 3000 : 500;
  return std::clamp<int64_t>(std::llround(long_enough / std::max(microseconds, 1.0)), 1,
                             uses_wall_clock() ? 64 : 4);
}

void Runner::begin(const Task& task) {
  if (verifier_ && verifier_->task().name() == task.name()) return;
  verifier_.emplace(context_, task);
  long_sums_.emplace(context_, task.dtype);
  context_.queue().set_precision(task.precision);
  selected_.reset();
  verified_.clear();
  step_arrays_.clear();
}

void Runner::select(const Candidate& candidate) {
  if (selected_ == candidate) return;
  context_.queue().set_override(verifier_->task().tmpl->name, verifier_->task().dtype, candidate);
  selected_ = candidate;
}

void Runner::verify(const Candidate& candidate, const Sizes& sizes, bool is_small) {
  select(candidate);
  const auto run = [&](const Statement& statement) { launch(candidate, statement); };
  std::string fault = is_small ? verifier_->check_small(sizes, run) : verifier_->check(sizes, run);
  if (fault.empty()) fault = long_sums_->verify(*verifier_->task().tmpl, sizes, run);
  if (!fault.empty()) throw WrongResult(fault);
}

void Runner::verify_small(const Candidate& candidate, const Sizes& sizes) {
  const Task& task = verifier_->task();
  // Nothing is known of how a user's kernel depends on the sizes.
  const std::string key =
      to_string(candidate) + " at " +
      (task.tmpl->declaration ? to_string(sizes)
                              : std::to_string(alignment_class(*task.tmpl, sizes, task.dtype)));
  if (verified_.contains(key)) return;
  verify(candidate, shrink(*task.tmpl, sizes), true);
  verified_.insert(key);
}

StepArrays& Runner::arrays_of(const RecordedStep& step) {
  const Task& task = verifier_->task();
  if (!baseline_) baseline_ = context_.add_queue();
  baseline_->set_precision(task.precision);
  // A built-in template's reference would take too long at a program's sizes.
  if (task.tmpl->declaration) {
    baseline_->set_override(task.tmpl->name, task.dtype,
                            kernels::reference_candidate(*task.tmpl, device_, step.problem));
  }
  if (const auto known = step_arrays_.find(step.graph); known != step_arrays_.end())
    return known->second;
  int64_t held = 0;
  for (const auto& [graph, arrays] : step_arrays_) held += arrays.bytes();
  if (held > std::min<int64_t>(device_.global_memory / 8, int64_t{1} << 31)) step_arrays_.clear();
  return step_arrays_.try_emplace(step.graph, *task.tmpl, step, *baseline_).first->second;
}

void Runner::verify_step(const Candidate& candidate, const RecordedStep& step) {
  select(candidate);
  const std::string fault =
      arrays_of(step).check([&](const Statement& statement) { launch(candidate, statement); });
  if (!fault.empty()) {
    throw WrongResult(
        fmt::format("{} at {}", fault, format_sizes(*verifier_->task().tmpl, step.problem.sizes)));
  }
}

void Runner::prepare_step(const Request& request, const RecordedStep& step) {
  const Candidate& candidate = request.candidates.front();
  select(candidate);
  if (request.action == Action::verify) {
    verify_step(candidate, step);
    // The exercise has a check on the host, and long sums.
    if (!request.tmpl->declaration) verify_small(candidate, step.problem.sizes);
  } else if (is_cpu_) {
    // PoCL does most of its compiling at the first launch.
    launch(candidate, arrays_of(step).statement());
    context_.synchronize();
  } else {
    compile_step(context_, *request.tmpl, step);
  }
}

double Runner::screen(const Candidate& candidate, const Statement& statement, double to_beat) {
  select(candidate);
  runtime::compile(statement);
  const double first = time(candidate, statement, 1);
  const int64_t calls = calls_for(first);
  if (calls > 1) return time(candidate, statement, calls);
  return to_beat > 0 && first > hopeless * to_beat ? first
                                                   : std::min(first, time(candidate, statement, 1));
}

void Runner::run_rounds(const std::vector<Candidate>& candidates, const Statement& statement,
                        Rounds& rounds) {
  for (int round = 0; round < (uses_wall_clock() ? 5 : 3); ++round) {
    for (size_t at = 0; at < candidates.size(); ++at) {
      if (!rounds.contends(at)) continue;
      select(candidates[at]);
      runtime::compile(statement);
      const int64_t calls = calls_for(rounds.first_time(at));
      const std::clock_t before = std::clock();
      const double microseconds = time(candidates[at], statement, calls);
      const double on_cores = static_cast<double>(std::clock() - before) * 1e6 / CLOCKS_PER_SEC;
      rounds.add(at, microseconds, is_cpu_ ? on_cores / static_cast<double>(calls) : 0);
    }
  }
}

void Runner::compare(const Request& request, size_t shape, Reply& reply) {
  const std::vector<Candidate>& candidates = request.candidates;
  const Sizes& sizes = request.shapes[shape];
  const auto step = request.task().step_at(sizes);
  if (step) {
    select(candidates.front());
  } else {
    for (const Candidate& candidate : candidates) verify_small(candidate, sizes);
  }
  const Statement statement = step ? arrays_of(*step).statement() : verifier_->statement(sizes);
  bytes_moved_ = bytes_moved(request.task(), sizes);
  std::vector<double> times;
  times.reserve(candidates.size());
  for (const Candidate& candidate : candidates)
    times.push_back(screen(candidate, statement, request.to_beat.at(shape)));
  // A step is checked at its full size, which is worth while only for what may lead the search.
  if (step && request.action == Action::screen && times.front() < request.to_beat.at(shape))
    verify_step(candidates.front(), *step);

  if (request.action != Action::screen) {
    Rounds rounds(times);
    run_rounds(candidates, statement, rounds);
    // The disturbance may have passed, and more rounds are harder to win by luck.
    if (rounds.is_disturbed() && request.action == Action::compare)
      run_rounds(candidates, statement, rounds);
    times = rounds.times();
    reply.was_disturbed = reply.was_disturbed || rounds.is_disturbed();
  }
  reply.microseconds.insert(reply.microseconds.end(), times.begin(), times.end());
  if (!lacks_timer_) lacks_timer_ = is_cpu_ ? !cpu_events_tell_time(context_) : uses_wall_clock();
  reply.lacks_timer = *lacks_timer_;
}

Reply Runner::handle(const Request& request) {
  Reply reply;
  try {
    if (request.action == Action::check)
      return device_check::run_check(context_with(templates_, context_.device()), request);
    begin(request.task());
    for (size_t at = 0; at < request.shapes.size(); ++at) {
      const Sizes& sizes = request.shapes[at];
      const Candidate& first = request.candidates.front();
      if (request.action == Action::build && !request.task().fits(first, sizes, device_)) continue;
      if (!request.steps.empty() && !request.is_timed()) {
        prepare_step(request, *request.steps.at(at));
      } else if (request.action == Action::verify) {
        verify(first, sizes, false);
      } else if (request.action != Action::build) {
        compare(request, at, reply);
      } else if (is_cpu_) {
        verify_small(first, sizes);  // PoCL does most of its compiling at the first launch.
      } else {
        select(first);
        runtime::compile(verifier_->statement(shrink(*request.tmpl, sizes)));
      }
    }
  } catch (const WrongResult& error) {
    reply = {error.what(), FailureKind::correctness};
  } catch (const std::exception& error) {
    reply = {error.what(),
             request.action == Action::build ? FailureKind::compile : FailureKind::runtime};
  }
  return reply;
}

int serve(const std::function<std::unique_ptr<Runner>()>& make_runner) {
  // A worker stuck in a kernel would never notice that its channel has closed.
  support::die_with_parent();
  const std::optional<support::Channel> tuner = support::Channel::to_parent();
  if (!tuner) throw Error("only tune itself can start a worker");
  std::unique_ptr<Runner> runner;
  Reply handshake;
  try {
    runner = make_runner();
  } catch (const std::exception& error) {
    handshake = {error.what()};
  }
  if (!tuner->send_line(encode(handshake)) || !runner) return 1;
  while (const auto line = tuner->receive_line()) {
    if (const auto text = decode_declaration(*line))
      runner->add_template(kernels::template_of(kernels::parse_declaration(*text)));
    if (!tuner->send_line(encode(runner->handle(decode_request(*line, runner->templates())))))
      break;
  }
  return 0;
}

}  // namespace tilewright::tuner
