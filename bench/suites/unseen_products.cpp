#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/core.h>

#include "bench/harness/check.hpp"
#include "bench/harness/rotation.hpp"
#include "bench/peers/tilewright.hpp"
#include "bench/suites/gemm_entries.hpp"
#include "bench/suites/unseen_shapes.hpp"
#include "support/random.hpp"

namespace bench {
namespace {

using tilewright::kernels::ProductSizes;

constexpr std::size_t shapes_per_kind = 5;

struct Range {
  double low;
  double high;
};

struct Ranges {
  Range m, n, k;
};

struct Kind {
  const char* name;
  Ranges on_gpu;
  Ranges on_cpu;
  /// The extents are multiples of this.
  std::int64_t step;
  bool square = false;
};

constexpr std::array kinds{
    Kind{.name = "square",
         .on_gpu = {{256, 4096}, {256, 4096}, {256, 4096}},
         .on_cpu = {{96, 768}, {96, 768}, {96, 768}},
         .step = 32,
         .square = true},
    Kind{.name = "skinny",
         .on_gpu = {{1024, 8192}, {8, 128}, {512, 4096}},
         .on_cpu = {{256, 2048}, {8, 64}, {256, 2048}},
         .step = 8},
    Kind{.name = "long K",
         .on_gpu = {{16, 256}, {16, 256}, {8192, 65536}},
         .on_cpu = {{8, 96}, {8, 96}, {4096, 32768}},
         .step = 8},
    Kind{.name = "short K",
         .on_gpu = {{512, 4096}, {512, 4096}, {8, 96}},
         .on_cpu = {{256, 1280}, {256, 1280}, {8, 64}},
         .step = 8},
    Kind{.name = "ragged",
         .on_gpu = {{200, 3000}, {200, 3000}, {200, 3000}},
         .on_cpu = {{70, 900}, {70, 900}, {70, 900}},
         .step = 1},
    Kind{.name = "small",
         .on_gpu = {{8, 256}, {8, 256}, {8, 256}},
         .on_cpu = {{4, 128}, {4, 128}, {4, 128}},
         .step = 1},
};

/// Row-major.
ProductSizes draw(tw::Random& random, const Kind& kind, bool gpu_sized) {
  const auto extent = [&](Range range) {
    const double value = std::exp(tw::uniform(random, std::log(range.low), std::log(range.high)));
    return std::llround(value / kind.step) * kind.step;
  };
  const Ranges& ranges = gpu_sized ? kind.on_gpu : kind.on_cpu;
  ProductSizes sizes{extent(ranges.m), extent(ranges.n), extent(ranges.k)};
  if (kind.square) sizes.n = sizes.k = sizes.m;
  if (tw::uniform(random) < 0.5) std::swap(sizes.m, sizes.n);
  return sizes;
}

bool was_tuned(const GemmEntry& entry, const ProductSizes& sizes) {
  return std::any_of(entry.tuned.begin(), entry.tuned.end(), [&](const ProductSizes& tuned) {
    return tuned.m == sizes.m && tuned.n == sizes.n && tuned.k == sizes.k;
  });
}

/// In column-major terms, the operands trade places.
BlasProblem as_problem(const std::string& template_name, const ProductSizes& sizes) {
  const bool left_transposed = template_name.starts_with("gemm_t");
  const bool right_transposed = template_name.ends_with('t');
  return {BlasRoutine::gemm, sizes.n, sizes.m, sizes.k, right_transposed, left_transposed};
}

CheckedCall prepare(Run& run, const BlasProblem& problem) {
  const Operands operands = run.operands(problem);
  const std::vector<DeviceOperands> copies = upload_copies(run.context, operands);
  const auto job_on = std::bind_front(tilewright_job, "the library's choice", problem);
  // On the first copy, whose output is spoilt for each.
  const auto check = [=, check = Check(problem, operands, run.mode.precision)](const Job& job) {
    Job checked = job_on(copies[0]);
    checked.name = job.name;
    checked.take_turn = job.take_turn;
    copies[0].output.write(operands.output.data());
    check(checked);
  };
  return {rotating(copies, job_on), check};
}

}  // namespace

std::vector<UnseenShape> unseen_products(Run& run) {
  const std::vector<GemmEntry> entries = read_gemm_entries(run.options.profile_file, run.mode);
  // A profile might have tuned every shape of a kind, so the draws are bounded.
  constexpr int most_draws = 1000;
  tw::Random random(3);
  std::vector<BlasProblem> taken;
  std::vector<UnseenShape> shapes;
  for (const Kind& kind : kinds) {
    const std::size_t wanted = shapes.size() + shapes_per_kind;
    for (int draws = 0; shapes.size() < wanted && draws < most_draws; ++draws) {
      const GemmEntry& entry = entries[shapes.size() % entries.size()];
      const ProductSizes sizes = draw(random, kind, run.gpu_suite());
      const BlasProblem problem = as_problem(entry.template_name, sizes);
      if (was_tuned(entry, sizes) || std::ranges::count(taken, problem) > 0) continue;
      taken.push_back(problem);
      const auto sketch = [&run, problem] {
        return tilewright_job("", problem, allocate(run.context, problem, run.mode.dtype));
      };
      shapes.push_back({kind.name, entry.template_name,
                        fmt::format("{}x{}x{}", sizes.m, sizes.n, sizes.k), problem.flops(),
                        entry.finalists, sketch,
                        [&run, problem] { return prepare(run, problem); }});
    }
  }
  return shapes;
}

}  // namespace bench
