// tilewright-bench: times Tilewright beside its peers. See `usage` in options.cpp.
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <fstream>

#include <fmt/core.h>

#include "bench/json_report.hpp"
#include "bench/run.hpp"
#include "bench/sections/sections.hpp"
#include "bench/summary.hpp"

namespace bench {
namespace {

void write_file(const std::string& path, std::string_view text, std::ios::openmode mode) {
  std::ofstream file(path, mode);
  if (!(file << text << std::flush)) throw std::runtime_error("cannot write " + path);
}

int benchmark(const Options& options) {
  const auto start = std::chrono::steady_clock::now();
  // Better to hear of a wrong path before the run than after it.
  if (!options.json_file.empty()) write_file(options.json_file, "", std::ios::app);

  Run run(options);
  const Results& results = run.results;
  fmt::print("device: {} ({})\nsuite: {}, {}\n", results.device, results.platform, results.suite,
             name_of(results.dtype));

  const auto section = [&](const std::string& name, bool wanted, void (*measure)(Run&)) {
    if (wanted) run.attempt(name, [&] { measure(run); });
  };
  const auto has = [&](const char* name) { return options.sections.contains(name); };
  section("suite", has("gemm") || has("gemv") || has("vector"), compare_with_peers);
  section("bandwidth", has("bandwidth"), measure_bandwidth);
  section("latency", has("latency"), measure_latency);
  section("choice", has("choice"), measure_choice);

  const std::vector<Figure> summary = summarize(results);
  print_summary(summary);
  if (!options.json_file.empty()) {
    write_file(options.json_file, json_report(results, summary), std::ios::trunc);
  }
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  fmt::print("\n{} failures; {:.1f} s\n", results.failures.size(), elapsed.count());
  return results.failures.empty() ? 0 : 1;
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) try {
  const bench::Options options = bench::parse_options({argv + 1, argv + argc});
  if (options.help) {
    fmt::print("{}", bench::usage);
    return 0;
  }
  if (options.worker) {
    bench::Run run(options);
    bench::compile_for_choice(run);
    return 0;
  }
  // PoCL's timings are steadier with each of its threads pinned to a core.
  setenv("POCL_AFFINITY", "1", /*overwrite=*/0);
  // A run that is cut short keeps its rows, even in a pipe.
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  return bench::benchmark(options);
} catch (const bench::UsageError& error) {
  fmt::print(stderr, "tilewright-bench: {} (see --help)\n", error.what());
  return 2;
} catch (const std::exception& error) {
  fmt::print(stderr, "tilewright-bench: {}\n", error.what());
  return 1;
}
