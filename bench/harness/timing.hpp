/// Timing of back-to-back calls. All times are in microseconds.
#pragma once

#include <cstdint>
#include <vector>

#include "bench/harness/job.hpp"

namespace bench {

struct TimingPlan {
  int rounds = 5;
  /// A round has as many calls as fit in this time, and at least one.
  double round_microseconds = 10'000;
  /// Before each turn, waits for the last job's threads to stop spinning on the cores.
  bool settle = false;
  /// Times the device alone: a round's calls are all enqueued behind a blocker, and the clock runs
  /// from the blocker's end to theirs. Otherwise the clock starts with the first call.
  bool device_time = false;
};

/// The mean time of a call: until the last one returned, and until the device had finished.
struct Round {
  double host = 0;
  double whole = 0;
};

/// Throws if the job counts its launches and there were fewer than calls.
Round time_round(const Job& job, std::int64_t calls);

/// The medians over the rounds, for one call.
struct Times {
  double microseconds = 0;
  /// Until the call returned.
  double host = 0;
  /// From a lone call on an idle device until its end. Only with `Schedule::device_time`.
  double latency = 0;
  /// Whether device time was asked for, but no blocker outlasted the calls, as when they wait for
  /// the device. `microseconds` then includes the host's time.
  bool includes_host = false;
};

/// The jobs take turns, so that drifting clocks and busy neighbours hit all alike.
std::vector<Times> measure_interleaved(const std::vector<Job>& jobs, const TimingPlan& schedule);
/// The same, for `microseconds` alone.
std::vector<double> time_interleaved(const std::vector<Job>& jobs, const TimingPlan& schedule);

/// Quick and rough, to pick the jobs that are worth timing well. A job whose first timed call takes
/// longer than `hopeless` gets no second.
double estimate_time(const Job& job, double hopeless);

double median(std::vector<double> values);

}  // namespace bench
