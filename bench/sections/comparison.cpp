#include <fmt/core.h>

#include "bench/check.hpp"
#include "bench/libraries/peers.hpp"
#include "bench/libraries/tilewright.hpp"
#include "bench/sections/sections.hpp"
#include "bench/suite.hpp"

namespace bench {
namespace {

std::vector<Library> load_libraries(const Run& run) {
  std::vector<Library> libraries{
      tilewright_library("tilewright", "with the profiles that it finds", run.context)};
  if (!run.gpu_suite()) {
    const tw::Context untuned(run.context.device());
    untuned.search_profiles(false);
    libraries.push_back(tilewright_library("untuned", "tilewright with no profile", untuned));
  }
  for (Library& peer :
       load_peers(run.options.peers, run.gpu_suite(), run.context, run.options.dtype)) {
    libraries.push_back(std::move(peer));
  }
  return libraries;
}

Comparison compare(Run& run, const Problem& problem) {
  const Operands operands = run.pool.operands(problem);
  const Check check(problem, operands);
  Comparison row{problem};
  std::vector<Job> jobs;
  const auto enter = [&](const Library& library) {
    Job job = library.prepare(problem, operands);
    row.timings.push_back({.library = library.name, .error = check(job)});
    jobs.push_back(std::move(job));
  };
  // A row needs Tilewright, but can do without a peer that fails.
  const std::vector<Library>& libraries = run.results.libraries;
  enter(libraries[0]);
  for (std::size_t i = 1; i < libraries.size(); ++i) {
    run.attempt(to_string(problem), [&] { enter(libraries[i]); });
  }

  const std::vector<double> times = time_interleaved(jobs, run.schedule);
  for (std::size_t i = 0; i < jobs.size(); ++i) row.timings[i].microseconds = times[i];
  row.steps = jobs[0].explain();
  return row;
}

void print_heading(const std::vector<Library>& libraries) {
  fmt::print("\nMicroseconds for a call; in brackets, tilewright's speed over that library's.\n");
  fmt::print("{:<26}{:>11}{:>16}", "column-major shape", libraries[0].name, "");
  for (std::size_t i = 1; i < libraries.size(); ++i)
    fmt::print("{:>11}{:9}", libraries[i].name, "");
  fmt::print("\n");
}

void print_row(const Run& run, const Comparison& row) {
  const Problem& problem = row.problem;
  const double ours = row.timings[0].microseconds;
  const bool gemm = problem.routine == Routine::gemm;
  const double work = gemm ? problem.flops() : problem.traffic() * size_of(run.options.dtype);
  fmt::print("{:<26}{:>11.1f}{:>8.0f} {:<7}", to_string(problem), ours, work / ours / 1e3,
             gemm ? "GFLOP/s" : "GB/s");

  auto timing = row.timings.begin() + 1;
  for (std::size_t i = 1; i < run.results.libraries.size(); ++i) {
    if (timing == row.timings.end() || timing->library != run.results.libraries[i].name) {
      fmt::print("{:>11}{:9}", "failed", "");
      continue;
    }
    fmt::print("{:>11.1f} {:<8}", timing->microseconds,
               fmt::format("({:.2f})", timing->microseconds / ours));
    ++timing;
  }
  fmt::print("\n");
  for (const tw::StepInfo& step : row.steps) run.show(step);
}

std::string section_of(Routine routine) {
  return routine == Routine::gemm ? "gemm" : routine == Routine::gemv ? "gemv" : "vector";
}

}  // namespace

void compare_with_peers(Run& run) {
  const std::vector<Problem> suite = read_suite(run.options.shapes_file, run.results.suite);
  run.results.libraries = load_libraries(run);
  for (const Library& library : run.results.libraries) {
    fmt::print("{}: {}\n", library.name, library.details);
  }
  print_heading(run.results.libraries);
  for (const Problem& problem : suite) {
    if (!run.options.sections.contains(section_of(problem.routine))) continue;
    run.attempt(to_string(problem), [&] {
      run.results.comparisons.push_back(compare(run, problem));
      print_row(run, run.results.comparisons.back());
    });
  }
}

}  // namespace bench
