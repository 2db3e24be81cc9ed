#include "tuner/workload/weights.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <fmt/core.h>

#include "tuner/measure/clock.hpp"
#include "tuner/run/budget.hpp"
#include "tuner/workload/workload.hpp"

namespace tilewright::tuner {
namespace {

/// The most of the budget that weighing takes, and the most shapes that it times.
constexpr double weighing_share = 0.15;
constexpr size_t max_timed = 512;
/// Of the workload's time: a shape that may have less is not timed, and an entry with less is not
/// tuned.
constexpr double min_shape_share = 1e-4;
constexpr double min_entry_share = 0.01;

struct Item {
  Task* task;
  size_t shape;
  /// For one call, in microseconds.
  double guess;

  const Sizes& sizes() const { return task->shapes[shape]; }
  double total(double microseconds) const {
    return static_cast<double>(task->calls[shape]) * microseconds;
  }
};

/// Good to a factor of a few, which is enough to know what to time first.
double guess_microseconds(const Task& task, const Sizes& sizes, const DeviceInfo& device) {
  const auto units = static_cast<double>(device.compute_units);
  return launch_microseconds + operations(task, sizes) / (units * (device.is_cpu ? 5e4 : 2e5)) +
         bytes_moved(task, sizes) / (units * (device.is_cpu ? 5e3 : 2e4));
}

/// The costliest first.
std::vector<Item> list_items(std::vector<Task>& tasks, const DeviceInfo& device) {
  std::vector<Item> items;
  for (Task& task : tasks) {
    for (size_t shape = 0; shape < task.shapes.size(); ++shape)
      items.push_back({&task, shape, guess_microseconds(task, task.shapes[shape], device)});
  }
  std::stable_sort(items.begin(), items.end(), [](const Item& a, const Item& b) {
    return a.total(a.guess) > b.total(b.guess);
  });
  return items;
}

/// When the first entry began, which was the end of weighing.
double weighing_end(const Journal& journal) {
  double end = INFINITY;
  for (const auto& [name, history] : journal.histories()) {
    if (history.setup) end = std::min(end, history.setup->from);
  }
  return end;
}

/// Null if weighing has not timed it.
const Reply* first_timing(const Item& item, Journal& journal) {
  const double end = weighing_end(journal);
  for (const Measurement& each : journal.history(*item.task).measurements) {
    if (each.at > end) break;
    if (each.request.action == Action::screen && each.request.shapes.front() == item.sizes())
      return &each.reply;
  }
  return nullptr;
}

void time_items(std::span<const Item> items, Resources resources, profile::Library& library,
                double deadline) {
  WorkerPool& pool = resources.pool;
  Journal& journal = resources.journal;
  Progress progress("the workload as it is", now(), now() + deadline - journal.seconds());
  size_t next = 0;
  const auto status = [&] { return fmt::format("{} of {} shapes", next, items.size()); };
  while (journal.seconds() < deadline && !(next == items.size() && pool.is_idle())) {
    for (; next < items.size() && pool.has_room(Need::builder); ++next) {
      const Item& item = items[next];
      if (first_timing(item, journal) != nullptr) continue;
      const auto choices = library.choose(*item.task->tmpl, item.task->problem(item.sizes()));
      pool.submit(
          request_for(*item.task, Action::screen, {choices.front().candidate}, {item.sizes()}),
          Need::builder);
    }
    if (const std::optional<Finished> finished = pool.advance()) journal.add(*finished);
    progress.show(status());
  }
  pool.cancel();
  progress.finish(status());
}

/// A guess stands in for what was not timed, corrected by how far off the others were.
void set_weights(const std::vector<Item>& items, size_t timed, Journal& journal) {
  std::vector<double> times(items.size());
  double error = 0;
  double count = 0;
  for (size_t at = 0; at < timed; ++at) {
    const Reply* const reply = first_timing(items[at], journal);
    if (reply == nullptr || !reply->failure.empty()) continue;
    times[at] = reply->microseconds.front();
    error += std::log(times[at] / items[at].guess);
    ++count;
  }
  const double correction = std::exp(error / std::max(count, 1.0));
  for (size_t at = 0; at < items.size(); ++at) {
    const Item& item = items[at];
    item.task->weights[item.shape] =
        item.total(times[at] > 0 ? times[at] : correction * item.guess);
  }
}

void sort_shapes(Task& task) {
  const Task unsorted = task;
  std::vector<size_t> order(task.shapes.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](size_t a, size_t b) { return unsorted.weights[a] > unsorted.weights[b]; });
  for (size_t at = 0; at < order.size(); ++at) {
    task.shapes[at] = unsorted.shapes[order[at]];
    task.calls[at] = unsorted.calls[order[at]];
    task.weights[at] = unsorted.weights[order[at]];
  }
}

std::vector<Task> worth_tuning(std::vector<Task> tasks, double budget) {
  std::stable_sort(tasks.begin(), tasks.end(),
                   [](const Task& a, const Task& b) { return weight_of(a) > weight_of(b); });
  double total = 0;
  for (const Task& task : tasks) total += weight_of(task);
  std::vector<Task> kept;
  for (Task& task : tasks) {
    const double share = weight_of(task) / total;
    const bool is_kept = kept.empty() || (share >= min_entry_share && share * budget >= 1);
    say(fmt::format("{:<25} takes {:.1f}% of the workload's time{}{}", task.name(), 100 * share,
                    is_kept ? "" : ", and is left as it was",
                    task.steps.empty() ? "" : ": " + task.steps.front()->expression));
    task.workload_microseconds += total;
    sort_shapes(task);
    if (is_kept) kept.push_back(std::move(task));
  }
  return kept;
}

}  // namespace

std::vector<Task> weigh(std::vector<Task> tasks, Resources resources, profile::Library& library,
                        double budget) {
  if (tasks.front().calls.empty()) return tasks;
  const std::vector<Item> items = list_items(tasks, resources.device);
  double total = 0;
  for (const Item& item : items) total += item.total(item.guess);
  size_t timed = 0;
  while (timed < std::min(items.size(), max_timed) &&
         items[timed].total(items[timed].guess) >= min_shape_share * total)
    ++timed;
  if (std::isinf(weighing_end(resources.journal))) {
    time_items(std::span(items).first(timed), resources, library,
               resources.journal.seconds() + std::max(weighing_share * budget, 3.0));
  }
  set_weights(items, timed, resources.journal);
  return worth_tuning(std::move(tasks), budget);
}

}  // namespace tilewright::tuner
