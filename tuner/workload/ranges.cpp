#include "tuner/workload/ranges.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>
#include <utility>

#include "planner/summary.hpp"

namespace tilewright::tuner {
namespace {

using planner::band_start;
using planner::next_band;

/// Fewer shapes are those of a model's layers, and so are shapes that are each in other bands.
constexpr size_t min_range_shapes = 12;
constexpr size_t min_shapes_in_band = 2;
constexpr size_t samples_of_range = 5;

/// Shapes that lie close together, by their places in the task.
struct ShapeRun {
  profile::Coverage bounds;
  std::vector<size_t> shapes{};

  /// Whether each size is in one of its bands, or in the next.
  bool adjoins(const Sizes& sizes) const {
    return std::ranges::all_of(sizes, [&](const core::Size& size) {
      return next_band(size.value) >= band_start(bounds.lowest[size.name]) &&
             band_start(size.value) <= next_band(bounds.highest[size.name]);
    });
  }

  void add(size_t shape, const Sizes& sizes) {
    shapes.push_back(shape);
    for (const auto& [name, value] : sizes) {
      bounds.lowest.set(name, std::min(bounds.lowest[name], value));
      bounds.highest.set(name, std::max(bounds.highest[name], value));
    }
  }
};

/// Each has its shapes from the smallest on.
std::vector<ShapeRun> runs_of(const Task& task) {
  std::vector<size_t> order(task.shapes.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](size_t shape) { return task.shapes[shape].volume(); });
  std::vector<ShapeRun> runs;
  for (const size_t shape : order) {
    const Sizes& sizes = task.shapes[shape];
    auto run = std::ranges::find_if(runs, [&](const auto& each) { return each.adjoins(sizes); });
    if (run == runs.end()) run = runs.insert(run, ShapeRun{{sizes, sizes}});
    run->add(shape, sizes);
  }
  return runs;
}

bool keeps_changing(const Task& task, const ShapeRun& run) {
  std::set<std::vector<int64_t>> bands;
  for (const size_t shape : run.shapes) {
    std::vector<int64_t> starts;
    for (const auto& [name, value] : task.shapes[shape]) starts.push_back(band_start(value));
    bands.insert(std::move(starts));
  }
  return run.shapes.size() >= std::max(min_range_shapes, min_shapes_in_band * bands.size());
}

/// A recording has only some sizes of each band, so one that changes is taken to the band's ends.
profile::Coverage whole_bands(profile::Coverage bounds) {
  for (const auto& [name, highest] : Sizes(bounds.highest)) {
    if (bounds.lowest[name] == highest) continue;
    bounds.lowest.set(name, band_start(bounds.lowest[name]));
    bounds.highest.set(name, next_band(highest) - 1);
  }
  return bounds;
}

/// Cuts the run into parts, more of them where the shapes are large. One shape of each part takes
/// all its calls.
void move_calls_to_samples(Task& task, const ShapeRun& run) {
  const auto work_of = [&](size_t shape) {
    return static_cast<double>(task.calls[shape]) * std::sqrt(task.shapes[shape].volume());
  };
  double total = 0;
  for (const size_t shape : run.shapes) total += work_of(shape);
  std::vector<std::vector<size_t>> parts(samples_of_range);
  double before = 0;
  for (const size_t shape : run.shapes) {
    const auto part = static_cast<size_t>((before + work_of(shape) / 2) / total * samples_of_range);
    parts[std::min(part, samples_of_range - 1)].push_back(shape);
    before += work_of(shape);
  }
  for (const std::vector<size_t>& part : parts) {
    if (part.empty()) continue;
    // The most called is of the commonest alignment.
    const size_t middle = part[part.size() / 2];
    const size_t most = std::ranges::max(part, {}, [&](size_t shape) { return task.calls[shape]; });
    const size_t sample = task.calls[most] > task.calls[middle] ? most : middle;
    int64_t calls = 0;
    for (const size_t shape : part) calls += std::exchange(task.calls[shape], 0);
    task.calls[sample] = calls;
  }
}

}  // namespace

void gather_ranges(Task& task) {
  for (const ShapeRun& run : runs_of(task)) {
    if (!keeps_changing(task, run)) continue;
    task.ranges.push_back(whole_bands(run.bounds));
    move_calls_to_samples(task, run);
  }
  std::vector<Sizes> shapes;
  for (size_t shape = 0; shape < task.shapes.size(); ++shape) {
    if (task.calls[shape] > 0) shapes.push_back(task.shapes[shape]);
  }
  task.shapes = std::move(shapes);
  std::erase(task.calls, 0);
}

}  // namespace tilewright::tuner
