// The host's time in a call is taken until the call returns. Batches are short and the queue is
// drained between them, so that a full queue never makes the host wait for the device. Each batch
// is paired with one of bare launches, and the median of the differences counts.
#include <stdexcept>

#include <fmt/core.h>

#include "bench/harness/check.hpp"
#include "bench/peers/raw_kernel.hpp"
#include "bench/peers/tilewright.hpp"
#include "bench/suites/sections.hpp"

namespace bench {
namespace {

constexpr std::int64_t elements = 1024;
constexpr std::int64_t calls_per_batch = 100;
constexpr int batches_per_round = 20;
/// It returns events, and so is compared with a bare launch that makes one.
constexpr const char* enqueue_name = "enqueue(statement)";

Latency measure(const Run& run, const Job& job, const Job& bare) {
  time_round(job, calls_per_batch);
  time_round(bare, calls_per_batch);

  const tw::Statistics before = run.context.statistics();
  std::vector<double> ours, theirs, differences;
  for (int batch = 0; batch < run.schedule.rounds * batches_per_round; ++batch) {
    const bool bare_first = batch % 2 == 0;
    if (bare_first) theirs.push_back(time_round(bare, calls_per_batch).host);
    ours.push_back(time_round(job, calls_per_batch).host);
    if (!bare_first) theirs.push_back(time_round(bare, calls_per_batch).host);
    differences.push_back(ours.back() - theirs.back());
  }
  const tw::Statistics after = run.context.statistics();
  if (after.compiles != before.compiles || after.cache_loads != before.cache_loads) {
    throw std::runtime_error("a repeated call built another program");
  }
  return {job.name, median(ours), median(theirs), median(differences)};
}

std::vector<Job> small_calls(Run& run) {
  const BlasProblem axpy{BlasRoutine::axpy, elements};
  const Operands operands = run.operands(axpy);
  const DeviceOperands arrays = upload(run.context, operands);
  const tw::Array& x = arrays.inputs[0];
  tw::Array y = arrays.output;

  const Job plain = tilewright_job("y += alpha * x", axpy, arrays);
  Check(axpy, operands)(plain);

  Job new_scalar = plain;
  new_scalar.name = "y += changing_alpha * x";
  new_scalar.call = [x, y, factor = alpha]() mutable { y += (factor += 0x1p-16) * x; };

  Job statement = plain;
  statement.name = enqueue_name;
  statement.call = [update = tw::assign(y, y + alpha * x)] { tw::enqueue(update); };
  return {plain, new_scalar, statement};
}

}  // namespace

void measure_latency(Run& run) {
  // One group, of one item on a CPU, is the least that a device can be asked to do.
  const std::size_t items = run.context.device().is_gpu() ? 32 : 1;
  const DeviceOperands operands = upload(run.context, run.operands({BlasRoutine::axpy, elements}));
  const Job bare = raw_kernel_job({"tiny", "", items, items}, operands);
  const Job bare_with_event = raw_kernel_job({"tiny", "", items, items, true}, operands);

  fmt::print("\n{:<40}{:>8}{:>13}{:>10}\n", "host time, us", "call", "bare launch", "overhead");
  for (const Job& job : small_calls(run)) {
    run.attempt(job.name, [&] {
      const Latency row = measure(run, job, job.name == enqueue_name ? bare_with_event : bare);
      run.rows().latencies.push_back(row);
      fmt::print("{:<40}{:>8.2f}{:>13.2f}{:>10.2f}\n", row.call, row.microseconds,
                 row.bare_microseconds, row.overhead);
    });
  }
}

}  // namespace bench
