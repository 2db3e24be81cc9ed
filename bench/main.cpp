// tilewright-bench: times Tilewright beside its peers. See `usage` in options.cpp.
#include <algorithm>
#include <cerrno>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <functional>

#include <fmt/core.h>

#include "bench/harness/json_report.hpp"
#include "bench/harness/run.hpp"
#include "bench/harness/summary.hpp"
#include "bench/suites/sections.hpp"
#include "driver/pocl_threads.hpp"
#include "support/terminal.hpp"

namespace bench {
namespace {

void write_file(const std::string& path, std::string_view text, std::ios::openmode mode) {
  std::ofstream file(path, mode);
  if (!(file << text << std::flush)) {
    throw std::runtime_error(fmt::format("cannot write {}: {}", path, std::strerror(errno)));
  }
}

void save(const Run& run) {
  if (run.options.json_file.empty()) return;
  write_file(run.options.json_file, json_report(run.results, summarize(run.results)),
             std::ios::trunc);
}

struct Section {
  const char* name;
  void (*measure)(Run&);
  bool wanted;
};

/// The results are saved after each section, so that a run that is cut short keeps them.
void measure(Run& run, const std::vector<Section>& sections) {
  for (const Section& section : sections) {
    if (!section.wanted) continue;
    run.attempt(section.name, [&] { section.measure(run); });
    save(run);
  }
}

void measure_mode(Run& run, const Mode& mode) {
  const auto in_blas = [&](const char* name) { return mode.is_blas() && run.wants(name); };
  const std::vector<Section> sections{
      {"suite", compare_with_peers,
       run.wants("gemm") || run.wants("layers") || run.wants("attention") || in_blas("gemv") ||
           in_blas("vector")},
      {"epilogue", measure_epilogue, run.wants("epilogue")},
      {"clblast", measure_drop_in, in_blas("clblast")},
      {"bandwidth", measure_bandwidth, in_blas("bandwidth")},
      {"latency", measure_latency, in_blas("latency")},
      {"choice", measure_choice, run.wants("choice")}};
  if (std::none_of(sections.begin(), sections.end(), std::mem_fn(&Section::wanted))) return;
  fmt::print("\n== {} ==\n", to_string(mode));
  run.enter(mode);
  measure(run, sections);
}

int benchmark(const Options& options) {
  const auto start = std::chrono::steady_clock::now();
  // Better to hear of a wrong path before the run than after it.
  if (!options.json_file.empty()) write_file(options.json_file, "", std::ios::app);

  Run run(options);
  const Results& results = run.results;
  fmt::print("device: {} ({})\nsuite: {}\nmethod: {}\n", results.device, results.platform,
             results.suite, results.method);
  tw::support::flush_output();

  compile_products_ahead(run);
  for (const Mode& mode : options.modes) run.attempt("mode", [&] { measure_mode(run, mode); });
  measure(run, {{"scan", measure_scan, run.wants("scan")},
                {"functors", measure_functors, run.wants("scan")},
                {"accuracy", measure_accuracy, run.wants("accuracy")}});

  print_summary(summarize(results));
  save(run);
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  fmt::print("\n{} failures; {:.1f} s\n", results.failures.size(), elapsed.count());
  tw::support::flush_output();
  return results.failures.empty() ? 0 : 1;
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) try {
  const bench::Options options = bench::parse_options({argv + 1, argv + argc});
  if (options.help) {
    tilewright::support::print(bench::usage);
    return 0;
  }
  // Only --precision decides, also for the contexts that the drop-in makes.
  unsetenv("TILEWRIGHT_PRECISION");
  if (options.worker) {
    bench::Run run(options);
    (run.wants("choice") ? bench::compile_for_choice : bench::compile_share_of_products)(run);
    return 0;
  }
  tilewright::driver::pin_pocl_threads();
  // A run that is cut short keeps its rows, even in a pipe.
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  return bench::benchmark(options);
} catch (const bench::UsageError& error) {
  fmt::print(stderr, "tilewright-bench: {} (see --help)\n", error.what());
  return 2;
} catch (const std::exception& error) {
  fmt::print(stderr, "tilewright-bench: {}\n", tilewright::support::printable(error.what()));
  return 1;
}
