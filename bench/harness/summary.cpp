#include "bench/harness/summary.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

namespace bench {
namespace {

using Figures = std::vector<Figure>;

double geometric_mean(const std::vector<double>& values) {
  double logarithms = 0;
  for (double value : values) logarithms += std::log(value);
  return std::exp(logarithms / values.size());
}

double largest(const std::vector<double>& values) {
  return *std::max_element(values.begin(), values.end());
}

double smallest(const std::vector<double>& values) {
  return *std::min_element(values.begin(), values.end());
}

/// The speed of `ours` over that of `peer`, on the `wanted` problems that both ran.
std::vector<double> speed_ratios(const std::vector<Comparison>& rows, std::string_view ours,
                                 std::string_view peer, auto wanted) {
  std::vector<double> ratios;
  for (const Comparison& row : rows) {
    const Timing *our = row.find(ours), *their = row.find(peer);
    if (our && their && wanted(row.problem)) {
      ratios.push_back(their->microseconds / our->microseconds);
    }
  }
  return ratios;
}

/// The large group, 4096^3, and for tf32x3 also the two largest of DeepBench's shapes.
bool is_large(const BlasProblem& problem, const Mode& mode) {
  if (problem.group == Group::large) return true;
  if (problem == BlasProblem{BlasRoutine::gemm, 4096, 4096, 4096}) return true;
  return mode == tf32x3 &&
         (problem == BlasProblem{BlasRoutine::gemm, 2048, 7000, 2048} ||
          problem == BlasProblem{BlasRoutine::gemm, 1760, 7133, 1760, false, true});
}

/// Problems that are summed up together.
struct Kind {
  BlasRoutine routine;
  Group group = Group::suite;
};

void add_large_products(Figures& figures, const ModeResults& results) {
  for (const Comparison& row : results.comparisons) {
    const Timing &ours = row.timings[0], *peer = row.find("cuBLAS");
    if (!peer || !is_large(row.problem, results.mode)) continue;
    const std::string name = to_string(row.problem) + " / cuBLAS";
    figures.push_back({name, peer->microseconds / ours.microseconds});
    figures.push_back({name + ", ratio of errors", ours.error / peer->error});
  }
}

void add_comparison(Figures& figures, const ModeResults& results, Kind kind, std::string_view ours,
                    std::string_view peer) {
  const std::vector<double> ratios = speed_ratios(
      results.comparisons, ours, peer,
      [&](const BlasProblem& p) { return p.routine == kind.routine && p.group == kind.group; });
  if (ratios.empty()) return;
  const std::string name = fmt::format(
      "{}{} / {}{}", kind.group == Group::suite ? name_of(kind.routine) : name_of(kind.group),
      ours == "untuned" ? ", untuned" : "", peer == "CLBlast" ? "untuned " : "", peer);
  figures.push_back(
      {fmt::format("{}, geometric mean of {}", name, ratios.size()), geometric_mean(ratios)});

  if (kind.routine != BlasRoutine::gemm || ours != "tilewright" || peer == "CLBlast") return;
  figures.push_back({name + ", worst shape", smallest(ratios)});
}

/// Figures that are not what the heading says they are.
void add_host_bound(Figures& figures, const ModeResults& results) {
  double count = 0;
  for (const Comparison& row : results.comparisons) {
    count += std::ranges::count_if(row.timings, &Timing::includes_host);
  }
  if (count > 0) figures.push_back({"times that include the host's, marked *", count});
}

void add_epilogue(Figures& figures, const ModeResults& results) {
  if (results.epilogues.empty()) return;
  std::vector<double> relu, gelu, against_peer, launches;
  for (const Epilogue& row : results.epilogues) {
    if (row.activation == Activation::relu) relu.push_back(row.ratio());
    if (row.activation == Activation::gelu && row.bare_microseconds > 25) {
      gelu.push_back(row.ratio());
    }
    if (row.peer_microseconds) against_peer.push_back(*row.peer_microseconds / row.microseconds);
    launches.push_back(row.launches - row.bare_launches);
  }
  const auto add = [&](const std::string& name, const std::vector<double>& ratios,
                       bool lower_is_better) {
    if (ratios.empty()) return;
    figures.push_back(
        {fmt::format("{}, geometric mean of {}", name, ratios.size()), geometric_mean(ratios)});
    figures.push_back(
        {name + ", worst shape", lower_is_better ? largest(ratios) : smallest(ratios)});
  };
  add("bias + ReLU, time / bare", relu, true);
  add("bias + GELU over 25 us, time / bare", gelu, true);
  add("bias + ReLU / cuBLASLt", against_peer, false);
  figures.push_back({"epilogue's extra launches, worst shape", largest(launches)});
}

void add_drop_in(Figures& figures, const ModeResults& results) {
  std::vector<double> time_ratios;
  for (const Comparison& row : results.drop_in) {
    const Timing* native = row.find("tilewright");
    if (!native) continue;
    // Back to back, a call takes as long as the slower of the host and the device.
    const auto pace = [](const Timing& each) { return std::max(each.microseconds, each.host); };
    time_ratios.push_back(pace(row.timings[0]) / pace(*native));
  }
  if (time_ratios.empty()) return;
  figures.push_back({"drop-in's time / native, worst shape", largest(time_ratios)});

  const auto any = [](const BlasProblem&) { return true; };
  const std::vector<double> ratios = speed_ratios(results.drop_in, "drop-in", "CLBlast", any);
  if (!ratios.empty()) {
    figures.push_back(
        {fmt::format("drop-in gemm / untuned CLBlast, geometric mean of {}", ratios.size()),
         geometric_mean(ratios)});
  }
  for (double ratio : speed_ratios(results.drop_in, "drop-in", "cuBLAS", any)) {
    figures.push_back({"drop-in strided-batched gemm / cuBLAS", ratio});
  }
}

void add_workspace(Figures& figures, const ModeResults& results) {
  if (results.comparisons.empty()) return;
  std::int64_t bytes = 0;
  for (const Comparison& comparison : results.comparisons) {
    for (const auto& step : comparison.steps) bytes = std::max(bytes, step.workspace_bytes);
  }
  figures.push_back({"largest workspace, MiB", bytes / 0x1p20});
}

void add_choice(Figures& figures, const ModeResults& results) {
  if (results.choices.empty()) return;
  std::vector<double> ratios;
  for (const ChoiceResult& choice : results.choices) ratios.push_back(choice.ratio());
  figures.push_back({fmt::format("choice / best finalist, geometric mean of {}", ratios.size()),
                     geometric_mean(ratios)});
}

Figures summarize_mode(const ModeResults& results) {
  Figures figures;
  for (Kind kind : {Kind{BlasRoutine::gemm}, Kind{BlasRoutine::gemm, Group::layers},
                    Kind{BlasRoutine::gemm, Group::attention}, Kind{BlasRoutine::gemv},
                    Kind{BlasRoutine::axpy}, Kind{BlasRoutine::dot}}) {
    add_comparison(figures, results, kind, "tilewright", "cuBLAS");
    add_comparison(figures, results, kind, "tilewright", "OpenBLAS");
    add_comparison(figures, results, kind, "untuned", "OpenBLAS");
    add_comparison(figures, results, kind, "tilewright", "CLBlast");
  }
  add_large_products(figures, results);
  add_host_bound(figures, results);
  add_epilogue(figures, results);
  add_drop_in(figures, results);
  for (const Bandwidth& row : results.bandwidths) {
    figures.push_back({to_string(row.problem) + " / copy bandwidth", row.share()});
  }
  for (const Latency& row : results.latencies) {
    figures.push_back({row.call + ", us above a bare launch", row.overhead});
  }
  add_choice(figures, results);
  add_workspace(figures, results);
  for (Figure& figure : figures) figure.mode = results.mode;
  return figures;
}

void add_scans(Figures& figures, const Results& results) {
  for (const ScanResult& row : results.scans) {
    const std::string name = fmt::format("{} scan", name_of(row.dtype));
    if (row.peer) {
      figures.push_back({fmt::format("{} / {}", name, row.peer->library),
                         row.peer->microseconds / row.microseconds});
    }
    figures.push_back({name + ", extra memory, % of the input", 100 * row.extra_memory});
  }
  for (const TimedPair& row : results.functors) {
    figures.push_back({row.name + ", functor's time / built-in's", row.ratio()});
  }
}

}  // namespace

Figures summarize(const Results& results) {
  Figures figures;
  for (const ModeResults& each : results.modes) {
    const Figures of_mode = summarize_mode(each);
    figures.insert(figures.end(), of_mode.begin(), of_mode.end());
  }
  add_scans(figures, results);
  return figures;
}

void print_summary(const Figures& figures) {
  if (figures.empty()) return;
  fmt::print("\nsummary (ratios are of speeds, unless said)\n");
  for (const Figure& figure : figures)
    fmt::print("{:<10}{:<58}{:>9.3f}\n", figure.mode ? to_string(*figure.mode) : "", figure.name,
               figure.value);
}

}  // namespace bench
