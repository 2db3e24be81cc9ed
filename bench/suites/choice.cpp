// Every finalist is timed roughly on each shape; then the fastest few are timed well, in turns with
// the library's own choice. Child processes compile all the kernels beforehand.
#include <algorithm>
#include <limits>
#include <set>
#include <stdexcept>

#include <fmt/core.h>
#include <tilewright/error.hpp>

#include "bench/harness/workers.hpp"
#include "bench/suites/sections.hpp"
#include "bench/suites/unseen_shapes.hpp"

namespace bench {
namespace {

constexpr std::size_t contenders = 4;

std::vector<UnseenShape> shapes_for(Run& run) {
  if (run.options.template_file.empty()) return unseen_products(run);
#ifdef TILEWRIGHT_WITH_TUNER
  return unseen_sizes_of_template(run);
#else
  throw std::runtime_error("--template needs a build that has tune");
#endif
}

void release(const tw::Queue& queue, const std::string& template_name, tw::DType dtype) {
  if (queue.get_override(template_name, dtype)) queue.clear_override(template_name, dtype);
}

/// The same call, under an override. With no candidate, it is the library's own choice.
Job forced(const Run& run, Job job, const UnseenShape& shape,
           const std::optional<tw::Candidate>& candidate) {
  if (candidate) job.name = to_string(*candidate);
  job.take_turn = [candidate, queue = run.context.queue(), name = shape.template_name,
                   dtype = run.mode.dtype] {
    if (candidate) return queue.set_override(name, dtype, *candidate);
    release(queue, name, dtype);
  };
  return job;
}

tw::StepInfo step_of(const Job& job, const UnseenShape& shape) {
  job.take_turn();
  for (const tw::StepInfo& step : job.explain()) {
    if (step.template_name == shape.template_name) return step;
  }
  throw std::runtime_error("the call does not run as " + shape.template_name);
}

struct Finalist {
  Job job;
  tw::Candidate candidate;
  double microseconds = 0;
};

/// The finalists that run on this device, fastest first.
std::vector<Finalist> rank_finalists(const Run& run, const Job& call, const UnseenShape& shape) {
  std::vector<Finalist> ranking;
  double fastest = std::numeric_limits<double>::infinity();
  for (const tw::Candidate& candidate : shape.finalists) {
    const Job job = forced(run, call, shape, candidate);
    try {
      // The constant covers the wait for the device, which a lone call includes.
      const double time = estimate_time(job, 3 * fastest + 50);
      ranking.push_back({job, step_of(job, shape).candidate, time});
      fastest = std::min(fastest, time);
      if (run.options.verbose) fmt::print("    about {:.1f} us: {}\n", time, job.name);
    } catch (const tw::Error& error) {
      fmt::print("skipped {}: {}\n", job.name, error.what());
    }
  }
  if (ranking.empty()) throw std::runtime_error("no finalist runs on this device");
  std::sort(ranking.begin(), ranking.end(),
            [](const Finalist& a, const Finalist& b) { return a.microseconds < b.microseconds; });
  return ranking;
}

ChoiceResult measure(Run& run, const UnseenShape& shape) {
  const auto [call, check] = shape.prepare();
  std::vector<Job> jobs{forced(run, call, shape, std::nullopt)};
  const tw::StepInfo chosen = step_of(jobs[0], shape);
  std::vector<tw::Candidate> candidates{chosen.candidate};
  const std::vector<Finalist> ranking = rank_finalists(run, call, shape);
  for (const Finalist& finalist : ranking) {
    // Timed twice, the choice would lose to itself by noise.
    if (finalist.candidate == chosen.candidate || jobs.size() > contenders) continue;
    jobs.push_back(finalist.job);
    candidates.push_back(finalist.candidate);
  }

  for (const Job& job : jobs) check(job);
  TimingPlan schedule = run.schedule;
  schedule.round_microseconds /= 2;
  schedule.settle = false;
  const std::vector<double> times = time_interleaved(jobs, schedule);
  const std::size_t best = std::min_element(times.begin(), times.end()) - times.begin();
  return {chosen, candidates[best], times[0], times[best], static_cast<int>(ranking.size())};
}

}  // namespace

void compile_for_choice(Run& run) {
  run.enter(run.options.modes[0]);
  // Every worker meets the programs in one order, each first on the smallest shape that uses it.
  std::vector<UnseenShape> shapes = shapes_for(run);
  std::ranges::stable_sort(shapes, {}, &UnseenShape::work);
  std::set<std::string> programs;
  for (const UnseenShape& shape : shapes) {
    const Job call = shape.sketch();
    std::vector<std::optional<tw::Candidate>> candidates{std::nullopt};
    candidates.insert(candidates.end(), shape.finalists.begin(), shape.finalists.end());
    for (const auto& candidate : candidates) {
      try {
        const Job job = forced(run, call, shape, candidate);
        if (!programs.insert(step_of(job, shape).source).second) continue;
        if (run.options.is_share_of_worker(programs.size())) job.call();
      } catch (const std::runtime_error&) {
        // The parent meets the same error, and reports it.
      }
    }
    run.context.synchronize();
  }
}

void measure_choice(Run& run) {
  const std::vector<UnseenShape> shapes = shapes_for(run);
  fmt::print("\ncompiling the finalists in {} processes\n", run.options.jobs);
  const int failed = run_workers(run.options.jobs, run.arguments_for("choice", {run.mode}));
  if (failed > 0) fmt::print("{} of them failed, so this process compiles the rest\n", failed);

  fmt::print("{:<10}{:<26}{:>11}{:>11}{:>7}{:>11}\n", "choice", "row-major shape", "chosen, us",
             "best, us", "ratio", "finalists");
  for (const UnseenShape& shape : shapes) {
    run.attempt(shape.label(), [&] {
      const ChoiceResult row = measure(run, shape);
      run.rows().choices.push_back(row);
      fmt::print("{:<10}{:<26}{:>11.1f}{:>11.1f}{:>7.2f}{:>11}\n", shape.kind, shape.label(),
                 row.chosen_microseconds, row.best_microseconds, row.ratio(), row.finalists);
      run.show(row.chosen);
      if (run.options.verbose && row.ratio() < 1) fmt::print("    best: {}\n", to_string(row.best));
    });
    // Later modes and sections must not run the finalist that had the last turn.
    release(run.context.queue(), shape.template_name, run.mode.dtype);
  }
}

}  // namespace bench
