#include "tuner/measure/rounds.hpp"

#include <algorithm>
#include <cmath>

namespace tilewright::tuner {
namespace {

constexpr double contending = 1.15;
constexpr size_t max_contenders = 6;
/// On an idle machine, most rounds are within this factor of the fastest.
constexpr double steady = 1.5;

double quantile(std::vector<double> values, double share) {
  std::sort(values.begin(), values.end());
  return values[static_cast<size_t>(share * static_cast<double>(values.size() - 1))];
}

double median(const std::vector<double>& values) { return quantile(values, 0.5); }

}  // namespace

Rounds::Rounds(std::vector<double> first_times)
    : first_times_(std::move(first_times)), rounds_(first_times_.size()) {
  std::vector<double> sorted = first_times_;
  std::sort(sorted.begin(), sorted.end());
  bar_ = std::min(contending * sorted.front(), sorted[std::min(max_contenders, sorted.size()) - 1]);
  // One slowed timing must not leave the incumbent with no rival.
  if (sorted.size() > 1)
    bar_ = std::max(bar_, *std::min_element(first_times_.begin() + 1, first_times_.end()));
}

bool Rounds::contends(size_t candidate) const {
  return candidate == 0 || first_times_[candidate] <= bar_;
}

void Rounds::add(size_t candidate, double time, double processor_time) {
  rounds_[candidate].push_back(time);
  if (candidate == 0) processor_time_ += processor_time;
}

/// Other work only ever slows a call. Without it, the call would at worst have run on one core.
double Rounds::incumbents_best() const {
  const double best = std::min(first_times_[0], quantile(rounds_[0], 0));
  if (processor_time_ == 0) return best;
  return std::min(best, processor_time_ / static_cast<double>(rounds_[0].size()));
}

bool Rounds::is_disturbed() const {
  const auto speed = [](const std::vector<double>& times) {
    return times.empty() ? 0 : 1 / median(times);
  };
  const std::vector<double>& fastest = *std::ranges::max_element(rounds_, {}, speed);
  return quantile(rounds_[0], 0.75) > steady * incumbents_best() ||
         quantile(fastest, 0.75) > steady * quantile(fastest, 0);
}

bool Rounds::beats_incumbent(size_t candidate) const {
  size_t wins = 0;
  for (size_t round = 0; round < rounds_[0].size(); ++round)
    wins += rounds_[candidate][round] < rounds_[0][round] ? 1 : 0;
  return 4 * wins >= 3 * rounds_[0].size();
}

// The times that chose the contenders were lucky ones, so they do not count again.
std::vector<double> Rounds::times() const {
  const bool disturbed = is_disturbed();
  std::vector<double> times = first_times_;
  times[0] = disturbed ? incumbents_best() : median(rounds_[0]);
  double best = times[0];
  double slowest_contender = first_times_[0] <= bar_ ? times[0] : 0;
  for (size_t at = 1; at < times.size(); ++at) {
    if (!contends(at)) continue;
    times[at] = std::max(median(rounds_[at]), beats_incumbent(at) ? 0 : times[0]);
    best = std::min(best, times[at]);
    slowest_contender = std::max(slowest_contender, times[at]);
  }
  // What was timed only once cannot win.
  const double floor =
      disturbed ? contending * best : std::min(slowest_contender, contending * best);
  for (size_t at = 1; at < times.size(); ++at) {
    if (!contends(at)) times[at] = std::max(times[at], floor);
  }
  return times;
}

}  // namespace tilewright::tuner
