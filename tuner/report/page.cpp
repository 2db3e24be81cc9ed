// The HTML report.
#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "tuner/embedded.h"
#include "tuner/report/html.hpp"
#include "tuner/report/report.hpp"
#include "tuner/report/rows.hpp"

namespace tilewright::tuner {
namespace {

using html::escape;

constexpr size_t max_listed_rejections = 200;
/// A speed passes a ceiling only if it is so many times as high.
constexpr double past_noise = 1.05;

/// The least time that the device's ceilings allow a call, and which of them sets it.
struct Bound {
  double microseconds = 0;
  std::string_view cause;
};

double plain_gigaflops(const Task& task, const Ceilings& ceilings) {
  return task.dtype == float64 ? ceilings.float64_gigaflops : ceilings.float32_gigaflops;
}

Bound bound_of(const Task& task, size_t shape, const Ceilings& ceilings) {
  if (ceilings.gigabytes_per_second <= 0 || !has_known_work(task)) return {};
  const Sizes& sizes = task.shapes[shape];
  std::vector<Bound> bounds{
      {ceilings.launch_microseconds, "launch"},
      {bytes_moved(task, sizes) / 1e3 / ceilings.gigabytes_per_second, "memory"}};
  if (task.tmpl->multiply_adds)
    bounds.push_back(
        {operations(task, sizes) / 1e3 / plain_gigaflops(task, ceilings), "arithmetic"});
  return std::ranges::max(bounds, {}, &Bound::microseconds);
}

/// As matrix units do. The measured rate of arithmetic is then no ceiling for the entry.
bool passes_plain_arithmetic(const Task& task, std::span<const ShapeRow> rows,
                             const Ceilings& ceilings) {
  return task.tmpl->multiply_adds && std::ranges::any_of(rows, [&](const ShapeRow& row) {
           return speed(task, row.shape, row.after) > past_noise * plain_gigaflops(task, ceilings);
         });
}

double mean_gain(std::span<const EntryResult> results) {
  double logs = 0;
  double count = 0;
  for (const EntryResult& result : results) {
    for (const ShapeRow& row : rows_of(result)) {
      logs += std::log(row.gain());
      ++count;
    }
  }
  return std::exp(logs / count);
}

std::string gain_cell(double gain) {
  return fmt::format("<td class='number{}'>{:.2f}&times;", gain >= 1.005 ? " gain" : "", gain);
}

std::string card(std::string_view figure, std::string_view caption) {
  return fmt::format("<div class=card><b>{}</b><span>{}</span></div>\n", figure, caption);
}

std::string heading(const Summary& summary) {
  std::string cards;
  if (const Totals totals = totals_of(summary.results); totals.after > 0) {
    cards += card(fmt::format("{:.2f}&times;", totals.before / totals.after),
                  fmt::format("on the workload's kernels: {} before, {} after",
                              format_time(totals.before), format_time(totals.after)));
  }
  cards += card(fmt::format("{:.2f}&times;", mean_gain(summary.results)),
                "geometric mean over the tuned shapes");
  const Ceilings& ceilings = summary.ceilings;
  if (ceilings.gigabytes_per_second > 0) {
    cards += card(format_rate(ceilings.gigabytes_per_second, "B/s"), "memory ceiling");
    cards += card(format_rate(ceilings.float32_gigaflops, "FLOP/s"),
                  ceilings.float64_gigaflops > 0
                      ? fmt::format("float32 ceiling; {} in float64",
                                    format_rate(ceilings.float64_gigaflops, "FLOP/s"))
                      : "float32 ceiling");
    cards += card(format_time(ceilings.launch_microseconds), "launch of an empty kernel");
  }
  std::string caveats =
      summary.results.back().is_complete ? "" : " <b>Interrupted: this is the best so far.</b>";
  for (const std::string& caveat : caveats_of(summary.results))
    caveats += fmt::format("<br><b>{}</b>", escape(caveat));
  return fmt::format(
      "<h1>Tuning {}</h1>\n<p class=note>{}<br>Took {:.0f} s, and wrote <code>{}</code>.{}</p>\n"
      "<div class=cards>\n{}</div>\n",
      escape(summary.device.name), escape(summary.device.driver), summary.seconds,
      escape(summary.profile), caveats, cards);
}

std::string overview(std::span<const EntryResult> results) {
  std::string rows;
  for (size_t at = 0; at < results.size(); ++at) {
    const EntryResult& result = results[at];
    rows += fmt::format(
        "<tr><td><a href='#entry-{}'>{}</a><td class=number>{}<td class=number>{}<td "
        "class=number>{}"
        "<td class=number>{:.0f} s{}<td>{}\n",
        at, escape(result.task.name()), result.fit.entry.shapes.size(), count_tried(result.trials),
        count_rejected(result.trials), result.seconds, gain_cell(mean_gain({&result, 1})),
        result.fit.entry.covers ? "all sizes" : "these shapes alone");
  }
  return html::table(
      "<th>entry<th class=number>shapes<th class=number>tried<th class=number>rejected"
      "<th class=number>time<th class=number>mean gain<th>applies to",
      rows);
}

/// The bars end at the ceiling, or without one, at the speed after.
std::string ceiling_cells(const ShapeRow& row, const Bound& bound, bool passes_arithmetic) {
  const double share = bound.microseconds / row.after;
  const auto cells = [&](double length, const std::string& text) {
    return fmt::format("<td>{}<td>{}", html::bars(row.before > 0 ? length / row.gain() : 0, length),
                       text);
  };
  if (share <= 0) return cells(1, "unknown");
  if (passes_arithmetic && bound.cause == "arithmetic")
    return cells(1, fmt::format("unknown <small>{:.1f}&times; plain arithmetic</small>", share));
  return cells(std::min(share, 1.0),
               fmt::format("{:.0f}% <small>{}{}</small>", 100 * share, bound.cause,
                           share > past_noise && bound.cause == "memory" ? "; in a cache" : ""));
}

std::string timing_cells(const Task& task, size_t shape, double time) {
  std::string cell = "<td class=number>" + (time > 0 ? format_time(time) : "failed");
  if (!has_known_work(task)) return cell;
  return cell + "<td class=number>" +
         (time > 0 ? format_speed(task, speed(task, shape, time)) : "");
}

std::string speeds(const Task& task, std::span<const ShapeRow> rows, const Ceilings& ceilings) {
  std::string headings = task.calls.empty() ? "<th>shape" : "<th>shape<th class=number>calls";
  for (const char* when : {"before", "after"}) {
    headings += fmt::format("<th class=number>time {}", when);
    if (has_known_work(task)) headings += fmt::format("<th class=number>speed {}", when);
  }
  headings +=
      "<th class=number>gain<th><i class='key before'></i>before "
      "<i class='key after'></i>after<th>of the ceiling";

  const bool passes_arithmetic = passes_plain_arithmetic(task, rows, ceilings);
  std::string body;
  for (const ShapeRow& row : rows) {
    body += fmt::format(
        "<tr><td>{}{}{}{}{}{}\n", format_sizes(*task.tmpl, task.shapes[row.shape]),
        task.calls.empty() ? "" : fmt::format("<td class=number>{}", task.calls[row.shape]),
        timing_cells(task, row.shape, row.before), timing_cells(task, row.shape, row.after),
        gain_cell(row.gain()),
        ceiling_cells(row, bound_of(task, row.shape, ceilings), passes_arithmetic));
  }
  return "<h3>Speed before and after</h3>\n" + html::table(headings, body);
}

std::string winners(const EntryResult& result, std::span<const ShapeRow> rows) {
  const profile::Entry& entry = result.fit.entry;
  std::string headings = "<th>shape";
  for (size_t at = 0; at < entry.candidates.size(); ++at)
    headings +=
        fmt::format("<th class=heat title='{}'>#{}", escape(to_string(entry.candidates[at])), at);
  std::string body;
  for (const ShapeRow& row : rows) {
    const Sizes& sizes = result.task.shapes[row.shape];
    body += fmt::format("<tr><td>{}", format_sizes(*result.task.tmpl, sizes));
    const std::vector<double>& times = entry.find_shape(sizes)->microseconds;
    for (size_t at = 0; at < times.size(); ++at) {
      const double share = times[at] > 0 ? row.after / times[at] : 0;
      body += fmt::format("<td class='heat{}' style='--heat:{:.2f}'>{}",
                          at == row.winner ? " winner" : "", std::pow(std::min(share, 1.0), 4),
                          share > 0 ? fmt::format("{:.0f}", 100 * share) : "");
    }
    body += '\n';
  }
  return "<h3>Which candidate wins where</h3>\n<p class=note>Each kept candidate's speed, in "
         "percent of the winner's. "
         "One that is faster by no more than noise does not take a shape.</p>\n" +
         html::table(headings, body);
}

/// The variant, and the parameters that differ from their defaults.
std::string brief(const Template& tmpl, const Candidate& candidate) {
  std::string text = candidate.variant;
  for (const kernels::Parameter& parameter : tmpl.parameters_of(candidate.variant)) {
    const int64_t value = candidate.parameters.at(parameter.name);
    if (value != parameter.default_value) text += fmt::format(" {}={}", parameter.name, value);
  }
  return fmt::format("<code>{}</code>", escape(text));
}

std::string candidates(const EntryResult& result, std::span<const ShapeRow> rows) {
  std::string body;
  for (size_t at = 0; at < result.fit.entry.candidates.size(); ++at) {
    const auto wins = std::count_if(rows.begin(), rows.end(),
                                    [&](const ShapeRow& row) { return row.winner == at; });
    body += fmt::format("<tr><td>#{}<td class=number>{}<td class=text>{}\n", at, wins,
                        brief(*result.task.tmpl, result.fit.entry.candidates[at]));
  }
  return html::table(
      "<th>candidate<th class=number>wins<th>variant, and parameters other than the defaults",
      body);
}

std::string rejections(const EntryResult& result) {
  std::string body;
  size_t count = 0;
  for (const Trial& trial : result.trials) {
    if (trial.failure.empty() || ++count > max_listed_rejections) continue;
    body += fmt::format("<tr><td class=text>{}<td class='text reason'>{}\n",
                        brief(*result.task.tmpl, trial.candidate), escape(trial.failure));
  }
  if (count > max_listed_rejections)
    body += fmt::format("<tr><td colspan=2>and {} more, which --format json lists\n",
                        count - max_listed_rejections);
  return "<h3>Rejected candidates</h3>\n" +
         (count == 0 ? "<p class=note>None.</p>\n" : html::table("<th>candidate<th>reason", body));
}

std::string what_was_timed(const EntryResult& result) {
  const Task& task = result.task;
  if (task.formula.empty())
    return "<p class=note>Timed on the template's typical expression.</p>\n";
  std::string ranges;
  for (const profile::Coverage& range : task.ranges)
    ranges += fmt::format(" The shapes within {} are samples of that range.",
                          format_range(*task.tmpl, range));
  return fmt::format("<p class=note>Timed on the recorded step <code>{}</code>.{}</p>\n",
                     escape(result.fit.entry.expression), ranges);
}

std::string section(const EntryResult& result, size_t number, const Ceilings& ceilings) {
  const Task& task = result.task;
  std::vector<ShapeRow> rows = rows_of(result);
  if (task.is_broad) {
    std::stable_sort(rows.begin(), rows.end(), [&](const ShapeRow& a, const ShapeRow& b) {
      return task.shapes[a.shape].volume() < task.shapes[b.shape].volume();
    });
  }
  return fmt::format(
      "<section id=entry-{}>\n<h2>{}</h2>\n{}{}{}{}<h3>Search progress</h3>\n"
      "<p class=note>The best found so far, over the choices before. These are first timings, "
      "which flatter; "
      "the tables give the repeated ones.</p>\n{}{}</section>\n",
      number, escape(task.name()), what_was_timed(result), speeds(task, rows, ceilings),
      winners(result, rows), candidates(result, rows),
      html::progress_chart(result.improvements, result.seconds), rejections(result));
}

}  // namespace

std::string html_report(const Summary& summary) {
  std::string page = fmt::format(
      "<!DOCTYPE html>\n<html lang=en>\n<meta charset=utf-8>\n"
      "<meta name=viewport content='width=device-width, initial-scale=1'>\n"
      "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; style-src "
      "'unsafe-inline'\">\n"
      "<title>Tuning {}</title>\n<style>\n{}</style>\n<main>\n{}{}",
      escape(summary.device.name), report_style, heading(summary), overview(summary.results));
  for (size_t at = 0; at < summary.results.size(); ++at)
    page += section(summary.results[at], at, summary.ceilings);
  return page +
         "<footer class=note>A shape's ceiling is the longest of three times: an empty launch, its "
         "arrays at the memory ceiling, and its multiply-adds at the arithmetic one. Plain kernels "
         "measured these on the device. Arrays that stay in a cache can pass 100%. Matrix units "
         "pass plain arithmetic, and their own ceiling is not "
         "measured.</footer>\n</main>\n</html>\n";
}

}  // namespace tilewright::tuner
