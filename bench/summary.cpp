#include "bench/summary.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

namespace bench {
namespace {

using Figures = std::vector<Figure>;
using Target = std::optional<double>;

Target only_if(bool applies, double target) { return applies ? Target(target) : std::nullopt; }

double geometric_mean(const std::vector<double>& values) {
  double logarithms = 0;
  for (double value : values) logarithms += std::log(value);
  return std::exp(logarithms / values.size());
}

Target time_of(const Comparison& comparison, std::string_view library) {
  for (const Timing& timing : comparison.timings) {
    if (timing.library == library) return timing.microseconds;
  }
  return std::nullopt;
}

/// The speed of `ours` over that of `peer`, on the problems that both ran and that `wanted`
/// accepts.
std::vector<double> speed_ratios(const Results& results, std::string_view ours,
                                 std::string_view peer, auto wanted) {
  std::vector<double> ratios;
  for (const Comparison& comparison : results.comparisons) {
    const auto our_time = time_of(comparison, ours);
    const auto peer_time = time_of(comparison, peer);
    if (our_time && peer_time && wanted(comparison.problem))
      ratios.push_back(*peer_time / *our_time);
  }
  return ratios;
}

Target mean_target(Routine routine, std::string_view ours, std::string_view peer) {
  if (ours == "untuned") return only_if(routine == Routine::gemm && peer == "OpenBLAS", 0.6);
  if (peer != "cuBLAS") return only_if(peer == "OpenBLAS", 0.8);
  return routine == Routine::gemm ? 0.85 : only_if(routine == Routine::gemv, 0.95);
}

void add_comparison(Figures& figures, const Results& results, Routine routine,
                    std::string_view ours, std::string_view peer) {
  const std::vector<double> ratios =
      speed_ratios(results, ours, peer, [&](const Problem& p) { return p.routine == routine; });
  if (ratios.empty()) return;
  const std::string name =
      fmt::format("{}{} / {}", name_of(routine), ours == "untuned" ? ", untuned" : "", peer);
  figures.push_back({fmt::format("{}, geometric mean of {}", name, ratios.size()),
                     geometric_mean(ratios), mean_target(routine, ours, peer)});

  const bool headline = routine == Routine::gemm && ours == "tilewright" && peer != "CLBlast";
  if (!headline) return;
  figures.push_back({name + ", worst shape", *std::min_element(ratios.begin(), ratios.end()),
                     only_if(peer == "cuBLAS", 0.6)});
  const Problem large{Routine::gemm, 4096, 4096, 4096};
  for (double ratio :
       speed_ratios(results, ours, peer, [&](const Problem& p) { return p == large; })) {
    figures.push_back({name + ", 4096^3", ratio, only_if(peer == "cuBLAS", 0.92)});
  }
}

void add_workspace(Figures& figures, const Results& results) {
  if (results.comparisons.empty()) return;
  std::int64_t bytes = 0;
  for (const Comparison& comparison : results.comparisons) {
    for (const auto& step : comparison.steps) bytes = std::max(bytes, step.workspace_bytes);
  }
  figures.push_back({"largest workspace, MiB", bytes / 0x1p20, 64, true});
}

void add_choice(Figures& figures, const Results& results) {
  if (results.choices.empty()) return;
  std::vector<double> ratios;
  for (const Choice& choice : results.choices) ratios.push_back(choice.ratio());
  figures.push_back({fmt::format("choice / best finalist, geometric mean of {}", ratios.size()),
                     geometric_mean(ratios), 0.93});
}

}  // namespace

Figures summarize(const Results& results) {
  Figures figures;
  for (Routine routine : {Routine::gemm, Routine::gemv, Routine::axpy, Routine::dot}) {
    add_comparison(figures, results, routine, "tilewright", "cuBLAS");
    add_comparison(figures, results, routine, "tilewright", "OpenBLAS");
    add_comparison(figures, results, routine, "untuned", "OpenBLAS");
    add_comparison(figures, results, routine, "tilewright", "CLBlast");
  }
  for (const Bandwidth& row : results.bandwidths) {
    const double target = row.problem.routine == Routine::transpose ? 0.75 : 0.9;
    figures.push_back({to_string(row.problem) + " / copy bandwidth", row.share(),
                       only_if(results.suite == "gpu", target)});
  }
  for (const Latency& row : results.latencies) {
    figures.push_back({row.call + ", us above a bare launch", row.overhead, 2, true});
  }
  add_choice(figures, results);
  add_workspace(figures, results);

  if (results.dtype != tilewright::float32) {
    for (Figure& figure : figures) figure.target.reset();
  }
  return figures;
}

void print_summary(const Figures& figures) {
  if (figures.empty()) return;
  fmt::print("\n{:<58}{:>9}  {}\n", "summary (ratios are of speeds)", "measured", "target");
  for (const Figure& figure : figures) {
    fmt::print("{:<58}{:>9.3f}", figure.name, figure.value);
    if (figure.target) {
      fmt::print("  {} {:<5g} {}", figure.lower_is_better ? "<=" : ">=", *figure.target,
                 figure.met() ? "met" : "MISSED");
    }
    fmt::print("\n");
  }
}

}  // namespace bench
