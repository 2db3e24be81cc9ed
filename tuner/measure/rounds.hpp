// What interleaved rounds of timing show. It knows no device and no clock.
#pragma once

#include <cstddef>
#include <vector>

namespace tilewright::tuner {

/// One comparison on one shape. The first candidate is the incumbent. Times are in microseconds.
class Rounds {
 public:
  /// From one timing of each candidate.
  explicit Rounds(std::vector<double> first_times);

  /// Whether the candidate takes part in the rounds: the incumbent, and the best few.
  bool contends(size_t candidate) const;
  double first_time(size_t candidate) const { return first_times_[candidate]; }
  /// `processor_time` is what the call took of the host's cores, if those are the device.
  void add(size_t candidate, double time, double processor_time = 0);

  /// Whether other work seems to have slowed the incumbent or the fastest candidate.
  bool is_disturbed() const;
  /// Each candidate's time. It is less than the incumbent's only if the rounds agree that it is.
  std::vector<double> times() const;

 private:
  double incumbents_best() const;
  bool beats_incumbent(size_t candidate) const;

  std::vector<double> first_times_;
  double bar_;
  std::vector<std::vector<double>> rounds_;
  /// The incumbent's, over all its rounds.
  double processor_time_ = 0;
};

}  // namespace tilewright::tuner
