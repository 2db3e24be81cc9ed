#include <memory>

#include <fmt/core.h>
#include <tilewright/algorithms.hpp>

#include "bench/harness/check.hpp"
#include "bench/peers/tilewright.hpp"
#include "bench/suites/sections.hpp"
#include "bench/suites/series.hpp"

namespace bench {
namespace {

/// A reduction returns its result to the host, so each call waits.
Job reduction_job(std::string name, const tw::Array& x, const std::function<tw::Scalar()>& reduce) {
  const auto result = std::make_shared<float>();
  Job job = launching_job(std::move(name), x, [=] { *result = reduce().as<float>(); });
  job.read = [result](void* host) { *static_cast<float*>(host) = *result; };
  job.block = nullptr;
  return job;
}

}  // namespace

void measure_functors(Run& run) {
  run.enter({});
  const Series<float> series(run.options.elements);
  const DeviceOperands arrays = upload(run.context, series.operands());
  const tw::Array &x = arrays.inputs[0], &out = arrays.output;
  const auto race = [&](const Job& functor, const Job& built_in, const std::vector<float>& result) {
    run.attempt(functor.name, [&] {
      for (const Job& job : {functor, built_in}) {
        out.set(x);
        require_output(job, bytes_of(result));
      }
      const std::vector<double> times = time_interleaved({functor, built_in}, run.schedule);
      const TimedPair& row =
          run.results.functors.emplace_back(TimedPair{functor.name, times[0], times[1]});
      fmt::print("{:<26}{:>11.1f}{:>14.1f}{:>8.3f}  {}\n", row.name, times[0], times[1],
                 row.ratio(), built_in.name);
    });
  };
  const tw::Functor affine({}, {"x"}, "return 3 * x + 1;");
  // With the very text of `plus()`, it would be run as the operator.
  const tw::Functor add({}, {"x", "y"}, "return x + y;");
  std::vector<float> transformed = series.values;
  for (float& value : transformed) value = 3 * value + 1;

  fmt::print("\n{:<26}{:>11}{:>14}{:>8}\n", "float32 functor", "us", "built in, us", "ratio");
  race(launching_job("transform", out, [&] { tw::transform(x, out, affine); }),
       assignment("3 * x + 1", out, [&] { return 3 * x + 1; }), transformed);
  race(reduction_job("reduce", x, [&] { return tw::reduce(x, 0, add); }),
       reduction_job("sum", x, [&] { return tw::sum(x).item(); }), {series.sums.back()});
  race(launching_job("inclusive_scan", out, [&] { tw::inclusive_scan(x, out, add); }),
       cumsum_job(arrays), series.sums);
}

}  // namespace bench
