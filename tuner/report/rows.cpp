#include "tuner/report/rows.hpp"

#include <fmt/core.h>

namespace tilewright::tuner {
namespace {

std::string three_digits(double value) {
  return fmt::format("{:.{}f}", value, value < 10 ? 2 : value < 100 ? 1 : 0);
}

}  // namespace

std::vector<ShapeRow> rows_of(const EntryResult& result) {
  std::vector<ShapeRow> rows;
  for (size_t shape = 0; shape < result.task.shapes.size(); ++shape) {
    const profile::TunedShape* const tuned = result.fit.entry.find_shape(result.task.shapes[shape]);
    if (tuned == nullptr) continue;
    rows.push_back({shape, tuned->winner,
                    result.finals.microseconds[shape][result.finals.incumbents[shape]],
                    tuned->microseconds[tuned->winner]});
  }
  return rows;
}

bool has_known_work(const Task& task) { return task.tmpl->declaration == nullptr; }

double speed(const Task& task, size_t shape, double microseconds) {
  const Sizes& sizes = task.shapes[shape];
  return (task.tmpl->multiply_adds ? operations(task, sizes) : bytes_moved(task, sizes)) / 1e3 /
         microseconds;
}

Totals totals_of(std::span<const EntryResult> results) {
  if (results.empty() || results.front().task.calls.empty()) return {};
  Totals totals;
  double rest = results.front().task.workload_microseconds;
  for (const EntryResult& result : results) {
    for (const ShapeRow& row : rows_of(result)) {
      const double after = static_cast<double>(result.task.calls[row.shape]) * row.after;
      totals = {totals.before + after * row.gain(), totals.after + after};
      rest -= result.task.weight(row.shape);
    }
  }
  return {totals.before + std::max(rest, 0.0), totals.after + std::max(rest, 0.0)};
}

std::vector<std::string> caveats_of(std::span<const EntryResult> results) {
  size_t shapes = 0;
  size_t disturbed = 0;
  bool lacks_timer = false;
  for (const EntryResult& result : results) {
    shapes += result.fit.entry.shapes.size();
    disturbed += result.finals.disturbed_shapes;
    lacks_timer = lacks_timer || result.finals.lacks_timer;
  }
  std::vector<std::string> caveats;
  const auto is_stand_in = [](const EntryResult& result) {
    return !result.task.weights.empty() && result.task.formula.empty();
  };
  if (std::ranges::any_of(results, is_stand_in)) {
    caveats.emplace_back(
        "Entries with no #formula were timed on their template's typical expression, at the "
        "workload's shapes. The program's own steps may gain more or less.");
  }
  if (lacks_timer) {
    caveats.emplace_back(
        "This driver's events do not tell how long a kernel ran, so the wall clock timed them.");
  }
  if (disturbed > 0) {
    caveats.push_back(fmt::format(
        "The timing of {} of {} shapes was disturbed, as by other work on the device. There, gains "
        "count from the old choice's best time, and some may be missed. Tune again when it is "
        "idle.",
        disturbed, shapes));
  }
  return caveats;
}

std::string format_time(double microseconds) {
  const int step = microseconds < 1e3 ? 0 : microseconds < 1e6 ? 1 : 2;
  const double value = microseconds / std::array{1.0, 1e3, 1e6}[step];
  return fmt::format("{} {}", three_digits(value), std::array{"us", "ms", "s"}[step]);
}

std::string format_rate(double billions, std::string_view unit) {
  return billions < 999.5 ? fmt::format("{} G{}", three_digits(billions), unit)
                          : fmt::format("{} T{}", three_digits(billions / 1e3), unit);
}

std::string format_speed(const Task& task, double speed) {
  return format_rate(speed, task.tmpl->multiply_adds ? "FLOP/s" : "B/s");
}

}  // namespace tilewright::tuner
