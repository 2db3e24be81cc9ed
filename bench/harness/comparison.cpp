#include "bench/harness/comparison.hpp"

#include <fmt/core.h>

#include "bench/harness/check.hpp"

namespace bench {

Comparison compare(Run& run, const std::vector<Contender>& libraries, const BlasProblem& problem) {
  const Operands operands = run.operands(problem);
  const Check check(problem, operands, run.mode.precision);
  Comparison row{problem, operands.copies};
  std::vector<Job> jobs;
  const auto enter = [&](const Contender& library) {
    Job job = library.prepare(problem, operands);
    row.timings.push_back({{}, library.name, check(job)});
    jobs.push_back(std::move(job));
  };
  enter(libraries[0]);
  for (std::size_t i = 1; i < libraries.size(); ++i) {
    run.attempt(to_string(problem), [&] { enter(libraries[i]); });
  }

  const std::vector<Times> times = measure_interleaved(jobs, run.schedule);
  for (std::size_t i = 0; i < jobs.size(); ++i) static_cast<Times&>(row.timings[i]) = times[i];
  if (jobs[0].explain) row.steps = jobs[0].explain();
  return row;
}

void print_heading(const Run& run, const std::vector<Contender>& libraries) {
  fmt::print("\n");
  for (const Contender& library : libraries) fmt::print("{}: {}\n", library.name, library.details);
  fmt::print("Microseconds for a call; in brackets, {}'s speed over that library's.\n",
             libraries[0].name);
  if (run.schedule.device_time) {
    fmt::print(
        "They are device times, except that * marks one that includes the host's. A latency runs\n"
        "from a lone call to its end.\n");
  }
  fmt::print("{:<30}{:>11}{:>16}", "column-major shape", libraries[0].name, "");
  for (std::size_t i = 1; i < libraries.size(); ++i) {
    fmt::print("{:>11}{:9}", libraries[i].name, libraries[i].name == "CLBlast" ? ", untuned" : "");
  }
  fmt::print(" relative errors{}\n", run.schedule.device_time ? " | latencies" : "");
}

void print_row(const Run& run, const std::vector<Contender>& libraries, const Comparison& row) {
  const auto mark = [](const Timing& timing) { return timing.includes_host ? '*' : ' '; };
  const BlasProblem& problem = row.problem;
  const Timing& ours = row.timings[0];
  const bool gemm = problem.routine == BlasRoutine::gemm;
  const double work = gemm ? problem.flops() : problem.traffic() * size_of(run.mode.dtype);
  fmt::print("{:<30}{:>11.1f}{}{:>7.0f} {:<7}", to_string(problem), ours.microseconds, mark(ours),
             work / ours.microseconds / 1e3, gemm ? "GFLOP/s" : "GB/s");

  std::string errors = fmt::format(" {:.1e}", ours.error);
  std::string latencies = fmt::format(" | {:>7.1f}", ours.latency);
  for (std::size_t i = 1; i < libraries.size(); ++i) {
    if (const Timing* timing = row.find(libraries[i].name)) {
      fmt::print("{:>11.1f}{}{:<8}", timing->microseconds, mark(*timing),
                 fmt::format("({:.2f})", timing->microseconds / ours.microseconds));
      errors += fmt::format(" {:.1e}", timing->error);
      latencies += fmt::format(" {:>7.1f}", timing->latency);
    } else {
      fmt::print("{:>11}{:9}", "-", "");
      errors += fmt::format("{:>8}", "-");
      latencies += fmt::format("{:>8}", "-");
    }
  }
  fmt::print("{}{}\n", errors, run.schedule.device_time ? latencies : "");
  for (const tw::StepInfo& step : row.steps) run.show(step);
}

}  // namespace bench
