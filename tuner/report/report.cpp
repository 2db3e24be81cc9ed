#include "tuner/report/report.hpp"

#include <cmath>

#include <fmt/core.h>

#include "profile/writer.hpp"
#include "tuner/report/rows.hpp"

namespace tilewright::tuner {
namespace {

using profile::Json;

constexpr size_t max_listed_shapes = 4;

/// Geometric means over the rows: of their speeds if those are known, and else of their times.
std::string table_line(const Task& task, const std::string& label, std::span<const ShapeRow> rows) {
  const bool shows_times = !has_known_work(task);
  double before = 0;
  double after = 0;
  double gain = 0;
  for (const ShapeRow& row : rows) {
    const auto figure = [&](double time) {
      return shows_times ? time : speed(task, row.shape, time);
    };
    before += std::log(figure(row.after * row.gain()));
    after += std::log(figure(row.after));
    gain += std::log(row.gain());
  }
  const auto mean = [&](double logs) { return std::exp(logs / static_cast<double>(rows.size())); };
  const auto cell = [&](double logs) {
    return shows_times ? format_time(mean(logs)) : format_speed(task, mean(logs));
  };
  return fmt::format("{:<34}{:<20}{:>14}{:>14}{:>8.2f}x\n", task.name() + ' ', label + ' ',
                     cell(before), cell(after), mean(gain));
}

/// One for each shape, but only one for the samples of a range.
std::string shape_lines(const Task& task, const std::vector<ShapeRow>& rows) {
  const auto range_of = [&](const ShapeRow& row) { return task.range_of(task.shapes[row.shape]); };
  std::string text;
  for (const ShapeRow& row : rows) {
    if (range_of(row) == nullptr)
      text += table_line(task, format_sizes(*task.tmpl, task.shapes[row.shape]), {&row, 1});
  }
  for (const profile::Coverage& range : task.ranges) {
    std::vector<ShapeRow> samples = rows;
    std::erase_if(samples, [&](const ShapeRow& row) { return range_of(row) != &range; });
    if (!samples.empty()) text += table_line(task, format_range(*task.tmpl, range), samples);
  }
  return text;
}

Json to_json(const EntryResult& result) {
  const Task& task = result.task;
  Json json{{"template", task.tmpl->name},
            {"dtype", name_of(task.dtype)},
            {"precision", name_of(task.precision)},
            {"tried", count_tried(result.trials)},
            {"complete", result.is_complete},
            {"disturbed_shapes", result.finals.disturbed_shapes},
            {"covers_all_sizes", result.fit.entry.covers.has_value()}};
  json.update(profile::steps_to_json(result.fit.entry));
  for (const profile::Coverage& range : task.ranges)
    json["ranges"].push_back(profile::to_json(range, *task.tmpl));
  if (result.fit.share_of_best > 0)
    json["cross_validated_share_of_best"] = result.fit.share_of_best;
  for (const Candidate& finalist : result.finals.candidates)
    json["finalists"].push_back(profile::to_json(finalist));
  for (const ShapeRow& row : rows_of(result)) {
    json["shapes"].push_back({{"sizes", profile::to_json(task.shapes[row.shape], *task.tmpl)},
                              {"before_microseconds", row.before > 0 ? Json(row.before) : Json()},
                              {"after_microseconds", row.after},
                              {"winner", profile::to_json(result.fit.entry.candidates[row.winner])},
                              {"finalist_microseconds", result.finals.microseconds[row.shape]}});
    if (!task.calls.empty()) json["shapes"].back()["calls"] = task.calls[row.shape];
  }
  json["rejected"] = Json::array();
  for (const Trial& trial : result.trials) {
    if (!trial.failure.empty())
      json["rejected"].push_back(
          {{"candidate", profile::to_json(trial.candidate)}, {"reason", trial.failure}});
  }
  return json;
}

}  // namespace

std::string text_report(const Summary& summary) {
  std::string text = fmt::format("\n{:<34}{:<20}{:>14}{:>14}{:>9}\n", "template", "shape", "before",
                                 "after", "gain");
  bool pins_only = false;
  for (const EntryResult& result : summary.results) {
    const Task& task = result.task;
    const std::vector<ShapeRow> rows = rows_of(result);
    pins_only = pins_only || (task.is_broad && result.is_complete && !result.fit.entry.covers);
    if (task.is_broad && rows.size() > max_listed_shapes) {
      text += table_line(task, fmt::format("mean of {}", rows.size()), rows);
      continue;
    }
    text += shape_lines(task, rows);
    if (!task.formula.empty()) text += fmt::format("  {}\n", result.fit.entry.expression);
  }
  if (const Totals totals = totals_of(summary.results); totals.after > 0) {
    text += fmt::format("\nThe workload's kernels took {}, and now take {}: {:.2f}x.",
                        format_time(totals.before), format_time(totals.after),
                        totals.before / totals.after);
  }
  text += fmt::format("\nTuned {} in {:.0f} s, and wrote {}\n", summary.device.name,
                      summary.seconds, summary.profile);
  for (const std::string& caveat : caveats_of(summary.results)) text += caveat + "\n";
  if (pins_only)
    text +=
        "Some entries hold only the shapes measured, and leave the others as they were. A longer "
        "--budget covers all sizes.\n";
  return text;
}

std::string json_report(const Summary& summary) {
  Json json{{"device", summary.device.name},
            {"profile", summary.profile},
            {"seconds", summary.seconds},
            {"caveats", caveats_of(summary.results)},
            {"entries", Json::array()}};
  for (const EntryResult& result : summary.results) json["entries"].push_back(to_json(result));
  if (const Totals totals = totals_of(summary.results); totals.after > 0)
    json["workload"] = {{"before_microseconds", totals.before},
                        {"after_microseconds", totals.after}};
  return profile::format_json(json, 4);
}

}  // namespace tilewright::tuner
