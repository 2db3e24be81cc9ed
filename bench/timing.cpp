#include "bench/timing.hpp"

#include <algorithm>
#include <chrono>
#include <ctime>
#include <stdexcept>
#include <thread>

#include <fmt/core.h>

namespace bench {
namespace {

using Clock = std::chrono::steady_clock;
using Microseconds = std::chrono::duration<double, std::micro>;

/// OpenBLAS's threads spin for about 0.1 s after a call, on the cores that a CPU device needs.
void wait_until_process_is_idle() {
  constexpr std::chrono::milliseconds nap(10);
  constexpr std::clock_t idle = CLOCKS_PER_SEC / 1000;
  for (int naps = 0; naps < 100; ++naps) {
    const std::clock_t before = std::clock();
    std::this_thread::sleep_for(nap);
    if (std::clock() - before < idle) return;
  }
}

/// The untimed call wakes the job's threads or its GPU context, and brings back its data.
void warm_up(const Job& job) {
  job.take_turn();
  job.call();
  job.wait();
}

std::int64_t calls_within(double budget, double per_call) {
  return static_cast<std::int64_t>(std::clamp(budget / per_call, 1.0, 10'000.0));
}

/// A lone call includes the wait for the device, so short calls are timed again in a batch.
std::int64_t calls_per_round(const Job& job, double budget) {
  const double alone = time_round(job, 1).whole;
  const std::int64_t batch = calls_within(budget / 4, alone);
  return calls_within(budget, batch == 1 ? alone : time_round(job, batch).whole);
}

}  // namespace

Round time_round(const Job& job, std::int64_t calls) {
  const std::int64_t launches_before = job.launches ? job.launches() : 0;
  const auto start = Clock::now();
  for (std::int64_t i = 0; i < calls; ++i) job.call();
  const auto returned = Clock::now();
  job.wait();
  const auto finished = Clock::now();

  if (job.launches && job.launches() - launches_before < calls) {
    throw std::runtime_error(fmt::format("{} launched only {} kernels in {} timed calls", job.name,
                                         job.launches() - launches_before, calls));
  }
  return {Microseconds(returned - start).count() / calls,
          Microseconds(finished - start).count() / calls};
}

std::vector<double> time_interleaved(const std::vector<Job>& jobs, const Schedule& schedule) {
  std::vector<std::int64_t> calls(jobs.size());
  std::vector<std::vector<double>> times(jobs.size());
  for (int round = 0; round < schedule.rounds; ++round) {
    for (std::size_t turn = 0; turn < jobs.size(); ++turn) {
      const std::size_t i = (round + turn) % jobs.size();
      if (schedule.settle) wait_until_process_is_idle();
      warm_up(jobs[i]);
      if (round == 0) calls[i] = calls_per_round(jobs[i], schedule.round_microseconds);
      times[i].push_back(time_round(jobs[i], calls[i]).whole);
      calls[i] = calls_within(schedule.round_microseconds, median(times[i]));
    }
  }
  std::vector<double> medians(jobs.size());
  std::transform(times.begin(), times.end(), medians.begin(), median);
  return medians;
}

double estimate_time(const Job& job, double hopeless) {
  constexpr double budget = 1500;
  warm_up(job);
  const double alone = time_round(job, 1).whole;
  if (alone > hopeless) return alone;
  const std::int64_t calls = calls_within(budget, alone);
  return std::min({alone, time_round(job, calls).whole, time_round(job, calls).whole});
}

double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

}  // namespace bench
