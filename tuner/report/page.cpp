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

/// The least time that the device's ceilings allow a call, and which of them sets it.
struct Bound {
  double microseconds = 0;
  std::string_view cause;
};

/// Matrix units can pass plain arithmetic, and then the fastest product seen stands in.
Bound bound_of(const EntryResult& result, size_t shape, const Ceilings& ceilings) {
  if (ceilings.gigabytes_per_second <= 0) return {};
  const Task& task = result.task;
  const Sizes& sizes = task.shapes[shape];
  std::vector<Bound> bounds{
      {ceilings.launch_microseconds, "launch"},
      {bytes_moved(task, sizes) / 1e3 / ceilings.gigabytes_per_second, "memory"}};
  if (task.tmpl->multiply_adds) {
    const double plain =
        task.dtype == float64 ? ceilings.float64_gigaflops : ceilings.float32_gigaflops;
    double fastest = plain;
    for (const ShapeRow& row : rows_of(result))
      fastest = std::max(fastest, speed(task, row.shape, row.after));
    bounds.push_back({operations(task, sizes) / 1e3 / fastest,
                      fastest > plain ? "fastest product" : "arithmetic"});
  }
  return *std::max_element(bounds.begin(), bounds.end(), [](const Bound& a, const Bound& b) {
    return a.microseconds < b.microseconds;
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
    cards += card(fmt::format("{:.0f} GB/s", ceilings.gigabytes_per_second), "memory ceiling");
    cards += card(fmt::format("{:.0f} GFLOP/s", ceilings.float32_gigaflops),
                  ceilings.float64_gigaflops > 0 ? fmt::format("float32 ceiling; {:.0f} in float64",
                                                               ceilings.float64_gigaflops)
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
std::string speed_row(const EntryResult& result, const ShapeRow& row, const Ceilings& ceilings) {
  const Task& task = result.task;
  const Bound bound = bound_of(result, row.shape, ceilings);
  const double share = bound.microseconds > 0 ? bound.microseconds / row.after : 1;
  const double length = std::min(share, 1.0);
  const auto timing = [&](double time) {
    return time > 0 ? fmt::format("<td class=number>{:.1f}<td class=number><small>{}</small>",
                                  speed(task, row.shape, time), format_time(time))
                    : "<td class=number>failed<td>";
  };
  return fmt::format(
      "<tr><td>{}{}{}{}{}<td>{}<td>{}\n", format_sizes(*task.tmpl, task.shapes[row.shape]),
      task.calls.empty() ? "" : fmt::format("<td class=number>{}", task.calls[row.shape]),
      timing(row.before), timing(row.after), gain_cell(row.gain()),
      html::bars(row.before > 0 ? length / row.gain() : 0, length),
      bound.microseconds > 0
          ? fmt::format("{:.0f}% <small>{}{}</small>", 100 * share, bound.cause,
                        share > 1.05 && bound.cause == "memory" ? "; in a cache" : "")
          : "unknown");
}

std::string speeds(const EntryResult& result, std::span<const ShapeRow> rows,
                   const Ceilings& ceilings) {
  std::string body;
  for (const ShapeRow& row : rows) body += speed_row(result, row, ceilings);
  return "<h3>Speed before and after</h3>\n" +
         html::table(
             fmt::format("<th>shape{0}<th class=number>{1} before<th><th class=number>{1} after<th>"
                         "<th class=number>gain<th><i class='key before'></i>before "
                         "<i class='key after'></i>after<th>of the ceiling",
                         result.task.calls.empty() ? "" : "<th class=number>calls",
                         speed_unit(result.task)),
             body);
}

std::string winners(const EntryResult& result, std::span<const ShapeRow> rows) {
  const profile::Entry& entry = result.fit.entry;
  std::string headings = "<th>shape";
  for (size_t at = 0; at < entry.candidates.size(); ++at)
    headings += fmt::format("<th class=heat title='{}'>#{}",
                            escape(to_string(entry.candidates[at])), at + 1);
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
    body += fmt::format("<tr><td>#{}<td class=number>{}<td class=text>{}\n", at + 1, wins,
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
      number, escape(task.name()), what_was_timed(result), speeds(result, rows, ceilings),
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
         "arrays at the "
         "memory ceiling, and its multiply-adds at the arithmetic one. Plain kernels measured "
         "these on the device. "
         "Arrays that stay in a cache can pass 100%. Where a product passes plain arithmetic, as "
         "matrix units do, "
         "the entry's fastest product stands in.</footer>\n</main>\n</html>\n";
}

}  // namespace tilewright::tuner
