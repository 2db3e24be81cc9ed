#include "bench/harness/summary.hpp"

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

/// For the products' speed over cuBLAS's.
struct GemmTargets {
  Target mean{};
  Target worst{};
  Target large{};
};

GemmTargets gemm_targets(const Mode& mode, Group group) {
  const bool sixteen_bits = size_of(mode.dtype) == 2;
  if (group == Group::layers && sixteen_bits) return {.mean = 0.97, .worst = 0.8};
  if (group == Group::layers || group == Group::attention) return {};
  if (sixteen_bits) return {.mean = 1.0, .worst = 0.75, .large = 0.98};
  if (mode == Mode{}) return {.mean = 1.1, .worst = 0.9, .large = 0.92};
  return {.large = mode == tf32x3 ? 1.4 : mode == tf32 ? 0.9 : 0.75};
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

Target mean_target(const Mode& mode, Kind kind, std::string_view ours, std::string_view peer) {
  if (kind.routine == BlasRoutine::gemm && peer == "cuBLAS")
    return gemm_targets(mode, kind.group).mean;
  if (mode != Mode{} || kind.group != Group::suite) return std::nullopt;
  if (ours == "untuned") return only_if(kind.routine == BlasRoutine::gemm, 0.6);
  if (peer == "cuBLAS") return only_if(kind.routine == BlasRoutine::gemv, 0.95);
  return only_if(peer == "OpenBLAS", 0.8);
}

void add_large_products(Figures& figures, const ModeResults& results) {
  for (const Comparison& row : results.comparisons) {
    const Timing &ours = row.timings[0], *peer = row.find("cuBLAS");
    if (!peer || !is_large(row.problem, results.mode)) continue;
    const std::string name = to_string(row.problem) + " / cuBLAS";
    figures.push_back({name, peer->microseconds / ours.microseconds,
                       gemm_targets(results.mode, Group::large).large});
    figures.push_back({name + ", ratio of errors", ours.error / peer->error,
                       only_if(results.mode == tf32x3, 1), true});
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
  figures.push_back({fmt::format("{}, geometric mean of {}", name, ratios.size()),
                     geometric_mean(ratios), mean_target(results.mode, kind, ours, peer)});

  if (kind.routine != BlasRoutine::gemm || ours != "tilewright" || peer == "CLBlast") return;
  figures.push_back({name + ", worst shape", smallest(ratios),
                     peer == "cuBLAS" ? gemm_targets(results.mode, kind.group).worst : Target()});
}

/// Figures that are not what the heading says they are.
void add_host_bound(Figures& figures, const ModeResults& results) {
  double count = 0;
  for (const Comparison& row : results.comparisons) {
    count += std::ranges::count_if(row.timings, &Timing::includes_host);
  }
  if (count > 0) figures.push_back({"times that include the host's, marked *", count, 0, true});
}

void add_epilogue(Figures& figures, const ModeResults& results, bool gpu) {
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
  const auto add = [&](const std::string& name, const std::vector<double>& ratios, Target target,
                       bool lower_is_better) {
    if (ratios.empty()) return;
    figures.push_back({fmt::format("{}, geometric mean of {}", name, ratios.size()),
                       geometric_mean(ratios), target, lower_is_better});
    figures.push_back({name + ", worst shape", lower_is_better ? largest(ratios) : smallest(ratios),
                       target, lower_is_better});
  };
  add("bias + ReLU, time / bare", relu, only_if(gpu, 1.05), true);
  add("bias + GELU over 25 us, time / bare", gelu, only_if(gpu, 1.1), true);
  add("bias + ReLU / cuBLASLt", against_peer, std::nullopt, false);
  figures.push_back({"epilogue's extra launches, worst shape", largest(launches), 0, true});
}

void add_drop_in(Figures& figures, const ModeResults& results, bool gpu) {
  const bool plain = results.mode == Mode{};
  std::vector<double> excesses;
  for (const Comparison& row : results.drop_in) {
    const Timing* native = row.find("tilewright");
    if (!native) continue;
    // Back to back, a call takes as long as the slower of the host and the device.
    const auto pace = [](const Timing& each) { return std::max(each.microseconds, each.host); };
    excesses.push_back((pace(row.timings[0]) - pace(*native)) /
                       std::max(0.05 * pace(*native), 2.0));
  }
  if (excesses.empty()) return;
  figures.push_back({"drop-in's time above native / max(5%, 2 us), worst shape", largest(excesses),
                     only_if(plain, 1), true});

  const auto any = [](const BlasProblem&) { return true; };
  const std::vector<double> ratios = speed_ratios(results.drop_in, "drop-in", "CLBlast", any);
  if (!ratios.empty()) {
    figures.push_back(
        {fmt::format("drop-in gemm / untuned CLBlast, geometric mean of {}", ratios.size()),
         geometric_mean(ratios), only_if(plain, gpu ? 2.5 : 5)});
  }
  for (double ratio : speed_ratios(results.drop_in, "drop-in", "cuBLAS", any)) {
    figures.push_back({"drop-in strided-batched gemm / cuBLAS", ratio, only_if(plain, 0.8)});
  }
}

void add_workspace(Figures& figures, const ModeResults& results) {
  if (results.comparisons.empty()) return;
  std::int64_t bytes = 0;
  for (const Comparison& comparison : results.comparisons) {
    for (const auto& step : comparison.steps) bytes = std::max(bytes, step.workspace_bytes);
  }
  figures.push_back({"largest workspace, MiB", bytes / 0x1p20, 64, true});
}

void add_choice(Figures& figures, const ModeResults& results) {
  if (results.choices.empty()) return;
  std::vector<double> ratios;
  for (const ChoiceResult& choice : results.choices) ratios.push_back(choice.ratio());
  figures.push_back({fmt::format("choice / best finalist, geometric mean of {}", ratios.size()),
                     geometric_mean(ratios), only_if(results.mode == Mode{}, 0.93)});
}

Figures summarize_mode(const ModeResults& results, bool gpu) {
  const bool plain = results.mode == Mode{};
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
  add_epilogue(figures, results, gpu);
  add_drop_in(figures, results, gpu);
  for (const Bandwidth& row : results.bandwidths) {
    const double target = row.problem.routine == BlasRoutine::transpose ? 0.75 : 0.9;
    figures.push_back(
        {to_string(row.problem) + " / copy bandwidth", row.share(), only_if(plain && gpu, target)});
  }
  for (const Latency& row : results.latencies) {
    figures.push_back({row.call + ", us above a bare launch", row.overhead,
                       only_if(plain, row.is_of_user_template ? 3 : 2), true});
  }
  add_choice(figures, results);
  add_workspace(figures, results);
  for (Figure& figure : figures) figure.mode = results.mode;
  return figures;
}

void add_scans(Figures& figures, const Results& results, bool gpu) {
  for (const ScanResult& row : results.scans) {
    const std::string name = fmt::format("{} scan", name_of(row.dtype));
    if (row.peer) {
      figures.push_back({fmt::format("{} / {}", name, row.peer->library),
                         row.peer->microseconds / row.microseconds, gpu ? 0.8 : 1.0});
    }
    figures.push_back({name + ", extra memory, % of the input", 100 * row.extra_memory, 1, true});
  }
  for (const Race& row : results.functors) {
    figures.push_back({row.name + ", functor's time / built-in's", row.ratio(), 1.05, true});
  }
}

}  // namespace

Figures summarize(const Results& results) {
  const bool gpu = results.suite == "gpu";
  Figures figures;
  for (const ModeResults& each : results.modes) {
    const Figures of_mode = summarize_mode(each, gpu);
    figures.insert(figures.end(), of_mode.begin(), of_mode.end());
  }
  add_scans(figures, results, gpu);
  return figures;
}

void print_summary(const Figures& figures) {
  if (figures.empty()) return;
  fmt::print("\n{:<68}{:>9}  {}\n", "summary (ratios are of speeds, unless said)", "measured",
             "target");
  for (const Figure& figure : figures) {
    fmt::print("{:<10}{:<58}{:>9.3f}", figure.mode ? to_string(*figure.mode) : "", figure.name,
               figure.value);
    if (figure.target) {
      fmt::print("  {} {:<5g} {}", figure.lower_is_better ? "<=" : ">=", *figure.target,
                 figure.met() ? "met" : "MISSED");
    }
    fmt::print("\n");
  }
}

}  // namespace bench
