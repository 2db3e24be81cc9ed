#include <fmt/core.h>

#include "bench/harness/check.hpp"
#include "bench/peers/copy_kernel.hpp"
#include "bench/peers/tilewright.hpp"
#include "bench/suites/sections.hpp"

namespace bench {
namespace {

double gigabytes_per_second(const BlasProblem& problem, tw::DType dtype, double microseconds) {
  return problem.traffic() * size_of(dtype) / microseconds / 1e3;
}

Job checked_copy(Run& run, const BlasProblem& copy) {
  const Operands operands = run.operands(copy);
  const DeviceOperands arrays = upload(run.context, operands);
  Job job = fastest_copy(arrays);
  // The other geometries have left the right answer there.
  arrays.output.write(operands.output.data());
  Check(copy, operands)(job);
  return job;
}

void measure(Run& run, const BlasProblem& problem, const BlasProblem& copy, const Job& copy_job) {
  const Operands operands = run.operands(problem);
  const Job job = tilewright_job("tilewright", problem, upload(run.context, operands));
  Check(problem, operands)(job);
  const std::vector<double> times = time_interleaved({job, copy_job}, run.schedule);

  const Bandwidth row{problem, times[0], gigabytes_per_second(problem, operands.dtype, times[0]),
                      gigabytes_per_second(copy, operands.dtype, times[1])};
  run.rows().bandwidths.push_back(row);
  fmt::print("{:<26}{:>11.1f}{:>11.1f}{:>11.1f}{:>8.2f}\n", to_string(problem), row.microseconds,
             row.gigabytes_per_second, row.copy_gigabytes_per_second, row.share());
  for (const tw::StepInfo& step : job.explain()) run.show(step);
}

}  // namespace

void measure_bandwidth(Run& run) {
  const std::int64_t side = run.gpu_suite() ? 8192 : 4096;
  const std::int64_t size = side * side;
  fmt::print("\n{:<26}{:>11}{:>11}{:>11}{:>8}\n", "bandwidth", "us", "GB/s", "copy GB/s", "share");

  const BlasProblem copy{BlasRoutine::copy, size};
  const Job copy_job = checked_copy(run, copy);
  for (const BlasProblem& problem :
       {BlasProblem{BlasRoutine::axpy, size}, BlasProblem{BlasRoutine::dot, size},
        BlasProblem{BlasRoutine::fused, size}, BlasProblem{BlasRoutine::transpose, side, side}}) {
    run.attempt(to_string(problem), [&] { measure(run, problem, copy, copy_job); });
  }
}

}  // namespace bench
