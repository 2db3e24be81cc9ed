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

/// As for the bare launch, one group does all the work.
constexpr std::int64_t template_elements = 32;

/// `y` is an output or an inout. The kernel sets it to `kept` + alpha * x.
tw::UserTemplate scaling_template(const char* y_kind, const char* kept) {
  constexpr const char* declaration = R"({{
    "format": 1, "name": "scale_{0}", "sizes": ["N"], "dtypes": ["float32", "float64"],
    "arguments": [
      {{"name": "x", "input": ["N"]}}, {{"name": "y", "{0}": ["N"]}},
      {{"name": "alpha", "scalar": "T"}}, {{"name": "n", "scalar": "int32", "value": "N"}}],
    "variants": [{{
      "name": "direct", "source": "scale.cl", "parameters": {{"GROUP": [32]}},
      "launches": [{{"kernel": "scale", "items": ["N"], "group": ["GROUP"]}}]}}]}})";
  constexpr const char* source = R"(
    kernel void scale(global const T* x, global T* y, T alpha, int n) {{
      const int i = get_global_id(0);
      if (i < n) y[i] = {} + alpha * x[i];
    }})";
  return tw::make_template(fmt::format(declaration, y_kind),
                           {{"scale.cl", fmt::format(source, kept)}});
}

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

std::vector<Job> calls_of_user_templates(Run& run) {
  const BlasProblem axpy{BlasRoutine::axpy, template_elements};
  const Operands operands = run.operands(axpy);
  const DeviceOperands arrays = upload(run.context, operands);
  const tw::Array &x = arrays.inputs[0], &y = arrays.output;

  const Job in_place = launching_job("user_template(x, y), in place", y,
                                     [x, y, update = scaling_template("inout", "y[i]")] {
                                       update({x, y}, {{"alpha", alpha}});
                                     });
  Check(axpy, operands)(in_place);
  return {launching_job("y.set(user_template(x))", y,
                        [x, y, scale = scaling_template("output", "0")] {
                          y.set(scale({x}, {{"alpha", alpha}})[0]);
                        }),
          in_place};
}

}  // namespace

void measure_latency(Run& run) {
  // One group, of one item on a CPU, is the least that a device can be asked to do.
  const std::size_t items = run.context.device().is_gpu() ? 32 : 1;
  const DeviceOperands operands = upload(run.context, run.operands({BlasRoutine::axpy, elements}));
  const Job bare = raw_kernel_job({"tiny", "", items, items}, operands);
  const Job bare_with_event = raw_kernel_job({"tiny", "", items, items, true}, operands);

  fmt::print("\n{:<40}{:>8}{:>13}{:>10}\n", "host time, us", "call", "bare launch", "overhead");
  const auto add_row = [&](const Job& job) {
    run.attempt(job.name, [&] {
      const Latency row = measure(run, job, job.name == enqueue_name ? bare_with_event : bare);
      run.rows().latencies.push_back(row);
      fmt::print("{:<40}{:>8.2f}{:>13.2f}{:>10.2f}\n", row.call, row.microseconds,
                 row.bare_microseconds, row.overhead);
    });
  };
  for (const Job& job : small_calls(run)) add_row(job);
  for (const Job& job : calls_of_user_templates(run)) add_row(job);
}

}  // namespace bench
