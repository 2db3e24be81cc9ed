#include "tuner/search/step_fitting.hpp"

#include <algorithm>
#include <set>

namespace tilewright::tuner {
namespace {

/// Shapes that take one candidate together: a single one, or the samples of a range.
struct ShapeGroup {
  const profile::Coverage* range;
  std::vector<size_t> shapes;
};

/// In the order of the task's shapes, which is the weightiest first.
std::vector<ShapeGroup> timed_groups(const Task& task, const Finals& finals) {
  std::vector<ShapeGroup> groups;
  for (size_t shape = 0; shape < task.shapes.size(); ++shape) {
    if (finals.microseconds[shape][finals.incumbents[shape]] <= 0) continue;
    const profile::Coverage* const range = task.range_of(task.shapes[shape]);
    const auto known = std::ranges::find(groups, range, &ShapeGroup::range);
    if (range != nullptr && known != groups.end()) {
      known->shapes.push_back(shape);
    } else {
      groups.push_back({range, {shape}});
    }
  }
  return groups;
}

/// The microseconds that a candidate saves over all the group's calls; 0 unless that is clear.
double clear_saving(const Task& task, const Finals& finals, const ShapeGroup& group,
                    size_t candidate, double noise) {
  if (group.range != nullptr && group.shapes.size() < 2) return 0;
  double before = 0;
  double after = 0;
  for (const size_t shape : group.shapes) {
    const std::vector<double>& times = finals.microseconds[shape];
    const double present = times[finals.incumbents[shape]];
    if (times[candidate] <= 0 || times[candidate] > (1 + noise) * present) return 0;
    before += static_cast<double>(task.calls[shape]) * present;
    after += static_cast<double>(task.calls[shape]) * times[candidate];
  }
  return after < (1 - noise) * before ? before - after : 0;
}

}  // namespace

Fit fit_steps(const Task& task, const DeviceInfo& device, const Finals& finals) {
  const auto program = [&](size_t at) { return program_key(*task.tmpl, finals.candidates[at]); };
  std::set<std::string> compiled;
  for (const size_t incumbent : finals.incumbents) compiled.insert(program(incumbent));

  Fit fit{task.empty_entry()};
  profile::Entry& entry = fit.entry;
  for (const ShapeGroup& group : timed_groups(task, finals)) {
    std::optional<size_t> winner;
    double most = 0;
    for (size_t at = 0; at < finals.candidates.size(); ++at) {
      const double price =
          compiled.contains(program(at)) ? 0 : price_of_compile * task.workload_microseconds;
      const double gain = clear_saving(task, finals, group, at, noise_of(device)) - price;
      if (gain <= most) continue;
      most = gain;
      winner = at;
    }
    if (winner) compiled.insert(program(*winner));
    for (const size_t shape : group.shapes) {
      const Candidate& chosen = finals.candidates[winner.value_or(finals.incumbents[shape])];
      entry.shapes.push_back({task.shapes[shape], index_in(entry.candidates, chosen)});
    }
    if (winner && group.range != nullptr)
      entry.ranges.push_back({*group.range, entry.shapes.back().winner});
  }
  for (profile::TunedShape& shape : entry.shapes) {
    const std::vector<double>& times = finals.microseconds[position_in(task.shapes, shape.sizes)];
    for (const Candidate& kept : entry.candidates)
      shape.microseconds.push_back(times[position_in(finals.candidates, kept)]);
  }
  entry.kernels = task.tmpl->fingerprint_of(entry.candidates);
  return fit;
}

profile::Entry without_samples(const Task& task, profile::Entry entry) {
  std::erase_if(entry.shapes,
                [&](const auto& shape) { return task.range_of(shape.sizes) != nullptr; });
  return entry;
}

}  // namespace tilewright::tuner
