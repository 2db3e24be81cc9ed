#include "bench/harness/timing.hpp"

#include <algorithm>
#include <chrono>
#include <ctime>
#include <optional>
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

std::int64_t launches_of(const Job& job) { return job.launches ? job.launches() : 0; }

void call_repeatedly(const Job& job, std::int64_t calls) {
  const std::int64_t before = launches_of(job);
  for (std::int64_t i = 0; i < calls; ++i) job.call();
  if (!job.launches || job.launches() - before >= calls) return;
  throw std::runtime_error(fmt::format("{} launched only {} kernels in {} timed calls", job.name,
                                       job.launches() - before, calls));
}

/// Nothing if the blocker ended before all the calls were enqueued, or the host heard of its end
/// only after theirs. An empty blocker follows the calls, so that the host hears of their start and
/// of their end in the same way, and equally late.
std::optional<Round> time_behind_blocker(const Job& job, std::int64_t calls, double steps) {
  constexpr Microseconds margin(100);
  const Blocker blocker = job.block(static_cast<std::uint32_t>(std::min(steps, 1e8)));
  const auto first_call = Clock::now();
  call_repeatedly(job, calls);
  const auto returned = Clock::now();
  const Blocker end = job.block(0);
  const bool held = blocker.is_running();
  const auto enqueued = Clock::now();
  blocker.wait();
  const auto start = Clock::now();
  const bool heard_in_time = end.is_running();
  end.wait();
  const auto finished = Clock::now();
  job.wait();
  if (!held || !heard_in_time || start - enqueued < margin) return std::nullopt;
  return Round{Microseconds(returned - first_call).count() / calls,
               Microseconds(finished - start).count() / calls};
}

/// One job's rounds.
class Stopwatch {
 public:
  Stopwatch(const Job& job, const TimingPlan& schedule)
      : job_(job), schedule_(schedule), blocks_(schedule.device_time && job.block) {}

  void take_turn() {
    if (schedule_.settle) wait_until_process_is_idle();
    warm_up(job_);
    if (whole_.empty() || schedule_.device_time) {
      const Round alone = time_round(job_, 1);
      latency_.push_back(alone.whole);
      if (whole_.empty()) expected_ = first_estimate(alone);
    }
    const Round round = time_next_round();
    host_.push_back(round.host);
    whole_.push_back(round.whole);
    expected_ = {median(host_), median(whole_)};
  }

  Times times() const {
    return {expected_.whole, expected_.host, schedule_.device_time ? median(latency_) : 0,
            schedule_.device_time && !blocks_};
  }

 private:
  /// A lone call includes the wait for the device, so short calls are timed again in a batch.
  Round first_estimate(const Round& alone) const {
    const std::int64_t batch = calls_within(schedule_.round_microseconds / 4, alone.whole);
    return batch == 1 ? alone : time_round(job_, batch);
  }

  Round time_next_round() {
    const std::int64_t calls = calls_within(schedule_.round_microseconds, expected_.whole);
    // The blocker may have been too short, or the driver's queue too small for the calls.
    for (int attempt = 0; blocks_ && attempt < 5; ++attempt) {
      const std::int64_t queued = std::max<std::int64_t>(std::min(calls, max_queued) >> attempt, 1);
      const double microseconds = 1000 + 2 * expected_.host * queued;
      const double steps = microseconds * steps_per_microsecond * (1 << attempt);
      if (const auto round = time_behind_blocker(job_, queued, steps)) return *round;
    }
    blocks_ = false;
    return time_round(job_, calls);
  }

  /// A driver makes the host wait once about a thousand kernels are pending.
  static constexpr std::int64_t max_queued = 200;
  /// A step is three dependent instructions, of at least four cycles each on a GPU.
  static constexpr double steps_per_microsecond = 200;

  const Job& job_;
  const TimingPlan& schedule_;
  bool blocks_;
  Round expected_;
  std::vector<double> host_, whole_, latency_;
};

}  // namespace

Round time_round(const Job& job, std::int64_t calls) {
  const auto start = Clock::now();
  call_repeatedly(job, calls);
  const auto returned = Clock::now();
  job.wait();
  const auto finished = Clock::now();
  return {Microseconds(returned - start).count() / calls,
          Microseconds(finished - start).count() / calls};
}

std::vector<Times> measure_interleaved(const std::vector<Job>& jobs, const TimingPlan& schedule) {
  std::vector<Stopwatch> watches;
  watches.reserve(jobs.size());
  for (const Job& job : jobs) watches.emplace_back(job, schedule);
  for (int round = 0; round < schedule.rounds; ++round) {
    for (std::size_t turn = 0; turn < jobs.size(); ++turn) {
      watches[(round + turn) % jobs.size()].take_turn();
    }
  }
  std::vector<Times> times(jobs.size());
  std::transform(watches.begin(), watches.end(), times.begin(), std::mem_fn(&Stopwatch::times));
  return times;
}

std::vector<double> time_interleaved(const std::vector<Job>& jobs, const TimingPlan& schedule) {
  std::vector<double> microseconds;
  for (const Times& times : measure_interleaved(jobs, schedule)) {
    microseconds.push_back(times.microseconds);
  }
  return microseconds;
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
