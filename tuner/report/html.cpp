#include "tuner/report/html.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

namespace tilewright::tuner::html {
namespace {

/// 1, 2 or 5 times a power of ten, of which up to five span `range`.
double tick_step(double range) {
  const double power = std::pow(10, std::floor(std::log10(range / 5)));
  for (const double factor : {1, 2, 5}) {
    if (5 * factor * power >= range) return factor * power;
  }
  return 10 * power;
}

}  // namespace

std::string escape(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    if (std::string_view("&<>\"'").find(c) != std::string_view::npos) {
      escaped += fmt::format("&#{};", static_cast<int>(c));
    } else {
      escaped += static_cast<unsigned char>(c) < ' ' && c != '\n' ? ' ' : c;
    }
  }
  return escaped;
}

std::string table(const std::string& headings, const std::string& rows) {
  return fmt::format(
      "<div class=wide><table>\n<thead><tr>{}</thead>\n<tbody>\n{}</tbody></table></div>\n",
      headings, rows);
}

std::string bars(double before, double after) {
  return fmt::format(
      "<div class=track><i class=before style='width:{:.1f}%'></i><i class=after "
      "style='width:{:.1f}%'></i></div>",
      100 * std::min(before, 1.0), 100 * std::min(after, 1.0));
}

std::string progress_chart(const std::vector<Improvement>& improvements, double seconds) {
  constexpr double left = 52, right = 620, top = 10, bottom = 150;
  double highest = 1.04;
  for (const Improvement& each : improvements) highest = std::max(highest, each.gain);
  const double step = tick_step(highest - 1);
  const auto ticks = static_cast<int>(std::ceil((highest - 1) / step));
  seconds = std::max(seconds, 1.0);
  const auto x = [&](double time) { return left + (right - left) * time / seconds; };
  const auto y = [&](double gain) { return bottom - (bottom - top) * (gain - 1) / (ticks * step); };

  std::string svg = "<svg viewBox='0 0 640 176' role=img aria-label='Gain over time'>\n";
  for (int tick = 0; tick <= ticks; ++tick) {
    const double gain = 1 + tick * step;
    svg += fmt::format(
        "<path class=grid d='M{} {:.1f}H{}'/><text x={} y={:.1f} "
        "text-anchor=end>{:.2f}&times;</text>\n",
        left, y(gain), right, left - 8, y(gain) + 4, gain);
  }
  for (int tick = 0; tick * tick_step(seconds) <= seconds; ++tick) {
    const double time = tick * tick_step(seconds);
    svg += fmt::format("<text x={:.1f} y={} text-anchor=middle>{:g} s</text>\n", x(time),
                       bottom + 18, time);
  }
  std::string line = fmt::format("M{} {}", left, bottom);
  std::string dots;
  for (const Improvement& each : improvements) {
    line += fmt::format("H{:.1f}V{:.1f}", x(each.seconds), y(each.gain));
    dots += fmt::format(
        "<circle cx={:.1f} cy={:.1f} r=2.5><title>{:.3f}&times; after {} "
        "candidates</title></circle>\n",
        x(each.seconds), y(each.gain), each.gain, each.tried);
  }
  return fmt::format("{}<path class=line d='{}H{}'/>\n{}</svg>\n", svg, line, right, dots);
}

}  // namespace tilewright::tuner::html
