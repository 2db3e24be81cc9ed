#include "tuner/run/budget.hpp"

#include <algorithm>
#include <numeric>

#include <fmt/core.h>
#include <tilewright/error.hpp>

#include "tuner/run/progress.hpp"

namespace tilewright::tuner {
namespace {

/// Each may need a candidate of its own, and an entry has room for 256.
constexpr double max_tuned_shapes = 128;

size_t shape_count(const Task& task, const DeviceInfo& device, double seconds) {
  const double affordable = (device.is_cpu ? 0.8 : 3) * seconds;
  if (!task.is_broad) return static_cast<size_t>(std::clamp(affordable, 8.0, max_tuned_shapes));
  const double most = std::max(static_cast<double>(task.tmpl->exercise.max_shapes), 8.0);
  return static_cast<size_t>(device.is_cpu ? std::clamp(affordable, 3.0, std::max(0.4 * most, 12.0))
                                           : std::clamp(affordable, 8.0, most));
}

}  // namespace

double weight_of(const Task& task) {
  if (!task.calls.empty()) return std::accumulate(task.weights.begin(), task.weights.end(), 0.0);
  const kernels::AccessPattern* const pattern = task.tmpl->find_pattern(task.pattern);
  return task.tmpl->exercise.budget_weight * (pattern != nullptr ? pattern->share : 1);
}

std::vector<Task> without_minor_patterns(std::vector<Task> tasks, double budget) {
  const double ample = 2 * min_entry_seconds * static_cast<double>(tasks.size());
  const auto is_minor = [](const Task& task) {
    return task.is_broad && weight_of(task) < task.tmpl->exercise.budget_weight;
  };
  if (budget < ample && std::erase_if(tasks, is_minor) > 0) {
    say(
        fmt::format("The rarer access patterns are left as they were. A --budget of {:.0f}s, or a "
                    "--pattern, takes them in.",
                    ample));
  }
  return tasks;
}

double share_of(std::span<const Task> tasks, double seconds) {
  double weights = 0;
  for (const Task& task : tasks) weights += weight_of(task);
  const double share = weight_of(tasks.front()) / weights;
  const double spare =
      std::max(seconds - min_entry_seconds * static_cast<double>(tasks.size()), 0.0);
  const double even = min_entry_seconds + spare * share;
  // A workload's entries come weightiest first, and the last ones may get nothing.
  return std::min(seconds, tasks.front().calls.empty() ? even : std::max(even, seconds * share));
}

double limit_for(double from, double until, double budget) {
  return std::min(until + std::max(0.25 * (until - from), 2.0),
                  budget + std::max(0.05 * budget, 2.0));
}

Task with_shapes(Task task, const DeviceInfo& device, double seconds, uint64_t seed) {
  const size_t count = shape_count(task, device, seconds);
  if (task.is_broad) {
    task.shapes = default_shapes(*task.tmpl, task.dtype, device, count, seed, task.pattern);
    if (task.shapes.empty())
      throw Error(fmt::format("no default shape of {} fits the memory of {}; give a --shape",
                              task.name(), device.name));
  } else if (!task.has_named_shapes() && task.shapes.size() > count) {
    say(fmt::format("{:<25} has time for the {} {} of its {} shapes", task.name(),
                    task.calls.empty() ? "first" : "costliest", count, task.shapes.size()));
    task.shapes.resize(count);
    task.weights.resize(count);
    if (!task.calls.empty()) task.calls.resize(count);
  }
  return task;
}

}  // namespace tilewright::tuner
