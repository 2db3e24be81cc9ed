/// Wall-clock timing of back-to-back calls. All times are in microseconds.
#pragma once

#include <cstdint>
#include <vector>

#include "bench/job.hpp"

namespace bench {

struct Schedule {
  int rounds = 5;
  /// A round has as many calls as fit in this time, and at least one.
  double round_microseconds = 10'000;
  /// Before each turn, waits for the last job's threads to stop spinning on the cores.
  bool settle = false;
};

/// The mean time of a call: until the last one returned, and until the device had finished.
struct Round {
  double host = 0;
  double whole = 0;
};

/// Throws if the job counts its launches and there were fewer than calls.
Round time_round(const Job& job, std::int64_t calls);

/// For each job, the median over the rounds of a whole call's time. The jobs take turns, so that
/// drifting clocks and busy neighbours hit all alike.
std::vector<double> time_interleaved(const std::vector<Job>& jobs, const Schedule& schedule);

/// Quick and rough, to pick the jobs that are worth timing well. A job whose first timed call takes
/// longer than `hopeless` gets no second.
double estimate_time(const Job& job, double hopeless);

double median(std::vector<double> values);

}  // namespace bench
