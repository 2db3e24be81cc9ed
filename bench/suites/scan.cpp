#include <algorithm>

#include <fmt/core.h>

#include "bench/harness/check.hpp"
#include "bench/peers/peers.hpp"
#include "bench/peers/tilewright.hpp"
#include "bench/suites/sections.hpp"
#include "bench/suites/series.hpp"

namespace bench {
namespace {

/// What the plan asks for, or if that is more, what a call takes from an empty pool.
std::int64_t extra_bytes(const tw::Context& context, const Job& job) {
  const auto held = [&] {
    const tw::Statistics statistics = context.statistics();
    return statistics.bytes_in_use + statistics.bytes_pooled;
  };
  context.clear_caches();
  const std::int64_t before = held();
  job.call();
  job.wait();
  std::int64_t bytes = held() - before;
  for (const tw::StepInfo& step : job.explain()) bytes = std::max(bytes, step.workspace_bytes);
  return bytes;
}

template <class T>
void measure(Run& run) {
  const Series<T> series(run.options.elements);
  const Operands operands = series.operands();
  const Bytes sums = bytes_of(series.sums);
  std::vector<Job> jobs{cumsum_job(upload(run.context, operands))};
  require_output(jobs[0], sums);
  ScanResult row{operands.dtype, run.options.elements};
  row.extra_memory = static_cast<double>(extra_bytes(run.context, jobs[0])) / sums.size();

  std::vector<Contender> peers;
  add_peer(peers, run.gpu_suite() ? "cub" : "std", run);
  for (const Contender& peer : peers) {
    run.attempt(peer.name, [&] {
      const Job job = peer.prepare({}, operands);
      require_output(job, sums);
      jobs.push_back(job);
    });
  }
  const std::vector<double> times = time_interleaved(jobs, run.schedule);
  row.microseconds = times[0];
  if (jobs.size() > 1) row.peer = Timing{{times[1]}, jobs[1].name};
  run.results.scans.push_back(row);

  fmt::print("{:<26}{:>11.1f}{:>8.0f}{:>13.3f}%", name_of(row.dtype), row.microseconds,
             2 * sums.size() / row.microseconds / 1e3, 100 * row.extra_memory);
  if (row.peer) fmt::print("  {} {:.1f} ({:.2f})", jobs[1].name, times[1], times[1] / times[0]);
  fmt::print("\n");
  for (const tw::StepInfo& step : jobs[0].explain()) run.show(step);
}

}  // namespace

void measure_scan(Run& run) {
  run.enter({});
  const std::int64_t size = run.options.elements;
  fmt::print("\n{:<26}{:>11}{:>8}{:>14}  {}\n", fmt::format("scan of {}", size), "us", "GB/s",
             "extra memory", "peer, us (our speed over its)");
  run.attempt("int32 scan", [&] { measure<std::int32_t>(run); });
  run.attempt("float32 scan", [&] { measure<float>(run); });
}

}  // namespace bench
