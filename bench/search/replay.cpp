#include "bench/search/replay.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "tuner/search/suggestions.hpp"

namespace bench {
namespace {

namespace kernels = tw::kernels;
namespace tuner = tw::tuner;

/// One shape of a recording, in place of a device.
class Oracle {
 public:
  Oracle(const Recording& recording, size_t shape, double goal)
      : recording_(recording),
        shape_(shape),
        launches_(combinations(recording.launched)),
        goal_(goal) {
    for (const auto& [program, shapes] : recording.programs) {
      if (shapes.empty()) continue;
      for (const double time : shapes[shape].microseconds) optimum_ = std::min(optimum_, time);
    }
  }

  /// Which of its program's different launches this is; nothing if it was not recorded.
  std::optional<size_t> launch_of(const tw::Parameters& parameters) const {
    const auto program = recording_.programs.find(values_in(recording_.compiled, parameters));
    const size_t at = tuner::position_in(launches_, values_in(recording_.launched, parameters));
    if (program == recording_.programs.end() || at == launches_.size()) return std::nullopt;
    return program->second.empty() ? 0 : program->second[shape_].launches[at];
  }

  /// Counts as an evaluation. 0 if the program fails.
  double time(const tw::Parameters& parameters) {
    const Values program = values_in(recording_.compiled, parameters);
    const std::vector<Timings>& shapes = recording_.programs.at(program);
    const double found =
        shapes.empty() ? 0 : shapes[shape_].microseconds[launch_of(parameters).value()];
    programs_.insert(program);
    ++evaluations_;
    if (share_ < goal_) {
      outcome_.evaluations = evaluations_;
      outcome_.programs = static_cast<double>(programs_.size());
    }
    if (found > 0) share_ = std::max(share_, optimum_ / found);
    for (size_t at = 0; at < milestones.size(); ++at) {
      if (evaluations_ <= milestones[at]) outcome_.shares[at] = share_;
    }
    return found;
  }

  /// Whether further evaluations would change nothing of the outcome.
  bool is_done() const { return share_ >= (evaluations_ < milestones.back() ? 1 : goal_); }
  const Outcome& outcome() const { return outcome_; }

 private:
  const Recording& recording_;
  size_t shape_;
  std::vector<Values> launches_;
  double goal_;
  double optimum_ = INFINITY;
  std::set<Values> programs_;
  int evaluations_ = 0;
  double share_ = 0;
  Outcome outcome_;
};

/// Declares the recorded space as a template would.
kernels::Template declare(const Recording& recording, size_t shape, const Oracle& oracle) {
  kernels::Variant variant;
  variant.name = "recorded";
  for (const auto* axes : {&recording.compiled, &recording.launched}) {
    for (const auto& [name, values] : *axes) {
      variant.parameters.push_back(
          {{name, "", values.front(), values.front(), values.back(), values},
           axes == &recording.compiled});
    }
  }
  variant.constraints = {{"it must have been recorded", [&](const kernels::Setting& s) {
                            return oracle.launch_of(s.parameters).has_value();
                          }}};
  variant.footprint = [](const kernels::Setting&) { return kernels::Footprint{}; };
  variant.schedule = [&](const kernels::Setting& s) {
    kernels::Schedule schedule;
    schedule.launches.push_back(
        {"", static_cast<int64_t>(oracle.launch_of(s.parameters).value()), 1, {}});
    return schedule;
  };
  variant.untuned = [&recording, shape](const auto&, const auto&) {
    return recording.untuned[shape];
  };
  kernels::Template tmpl;
  for (const tw::core::Size& size : recording.shapes[shape]) tmpl.sizes.push_back({size.name});
  tmpl.variants = {variant};
  return tmpl;
}

/// Goes on to the end, or through all the candidates.
void draw_at_random(const Recording& recording, Oracle& oracle, uint64_t seed) {
  const std::vector<Values> launches = combinations(recording.launched);
  std::vector<std::pair<const Values*, const Values*>> left;
  for (const auto& [program, shapes] : recording.programs) {
    for (const Values& launch : launches) left.emplace_back(&program, &launch);
  }
  tilewright::Random random(seed);
  std::set<std::pair<const Values*, size_t>> timed;
  for (; !oracle.is_done() && !left.empty(); left.pop_back()) {
    std::swap(left[random() % left.size()], left.back());
    tw::Parameters parameters = named(recording.compiled, *left.back().first);
    parameters.merge(named(recording.launched, *left.back().second));
    if (timed.emplace(left.back().first, oracle.launch_of(parameters).value()).second)
      oracle.time(parameters);
  }
}

/// New programs and new launches take turns. If the search gives up, chance must finish for it.
void run_search(const Recording& recording, size_t shape, Oracle& oracle, bool is_warm,
                uint64_t seed) {
  const kernels::Template tmpl = declare(recording, shape, oracle);
  const tuner::Task task{&tmpl, tw::float32, {recording.shapes[shape]}};
  const tuner::DeviceInfo device;
  tuner::Search search(task, device, seed);
  if (is_warm) suggest_starts(search, task, device, {});
  for (int turn = 0, idle = 0; !oracle.is_done() && idle < 20; ++turn) {
    const auto proposal = turn % 2 == 0 ? search.propose() : search.propose_built();
    idle = proposal ? 0 : idle + 1;
    if (!proposal) continue;
    if (const double time = oracle.time(proposal->candidate.parameters); time > 0) {
      search.record(*proposal, {time});
    } else {
      search.reject(proposal->candidate, "it failed when it was recorded");
    }
  }
  if (!oracle.is_done()) draw_at_random(recording, oracle, seed);
}

}  // namespace

void Outcome::add(const Outcome& other, double weight) {
  evaluations += weight * other.evaluations;
  programs += weight * other.programs;
  for (size_t at = 0; at < shares.size(); ++at) shares[at] += weight * other.shares[at];
}

Outcome replay(const Recording& recording, size_t shape, Strategy strategy, double goal,
               int seeds) {
  Outcome mean;
  for (int seed = 0; seed < seeds; ++seed) {
    Oracle oracle(recording, shape, goal);
    if (strategy == Strategy::random) {
      draw_at_random(recording, oracle, seed);
    } else {
      run_search(recording, shape, oracle, strategy == Strategy::warm, seed);
    }
    mean.add(oracle.outcome(), 1.0 / seeds);
  }
  return mean;
}

}  // namespace bench
