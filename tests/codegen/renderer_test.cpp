// New sizes and offsets reuse the sources of earlier ones, on devices that need not exist.
#include <random>

#include "expression/indexing.hpp"
#include "expression/joining.hpp"
#include "kernel/candidate.hpp"
#include "profile/library.hpp"
#include "templates/scan/folds.hpp"
#include "tests/support/graphs.hpp"

namespace tilewright::test {
namespace {

core::DeviceInfo hopper() {
  core::DeviceInfo device = as_nvidia({}, 90);
  device.identity.vendor = "nvidia";
  device.compute_units = 132;
  device.local_memory = 48 << 10;
  return device;
}

core::DeviceInfo cpu() {
  core::DeviceInfo device;
  device.is_cpu = true;
  device.compute_units = 8;
  device.vector_bytes = 64;
  return device;
}

/// Draws extents and layouts of every class, and so few that most come again.
class Operands {
 public:
  int64_t one_of(const std::vector<int64_t>& values) { return values[random_() % values.size()]; }
  int64_t extent() { return one_of({6, 10, 16, 24, 40, 48, 33, 35}); }

  View matrix(int64_t rows, int64_t columns, DType dtype = float32) {
    View x = data({1 << 20}, dtype);
    const int64_t pitch = one_of({columns, columns, columns + 16, columns / 2});
    x.layout = {{rows, columns}, {pitch, 1}, one_of({0, 0, 0, 0, 3, 8})};
    return x;
  }

  View vector(int64_t length, DType dtype = float32) {
    View x = data({1 << 20}, dtype);
    x.layout = {{length}, {one_of({1, 1, 3, 5, -1})}, length + one_of({0, 1})};
    return x;
  }

 private:
  std::mt19937 random_{1};
};

std::vector<View> some_expressions(Operands& draw) {
  const int64_t m = draw.extent();
  const int64_t n = draw.extent();
  const View x = draw.matrix(m, n);
  View blocks = data({m, 7, 2 * n});
  blocks.layout.shape = {m, 5, n};
  const expression::Closure functor{std::make_shared<expression::UserFunction>(
      expression::UserFunction{{"a", "b"}, {}, m < n ? "return a + b;" : "return a * b;"})};
  return {op(Op::add, x, draw.vector(n)),
          op(m < n ? Op::exp : Op::sin, turned(x)),
          total(x, 0),
          total(blocks, {1, 2}),
          product(draw.matrix(m, n, float16), turned(draw.matrix(m, n, float16))),
          expression::gather({draw.vector(m), draw.vector(n, int32)}),
          expression::concatenate({x, draw.matrix(m, n), x}, 0, float32),
          expression::call(functor, {x, x}, float32),
          kernels::scan(x, 1, {Op::add, functor}, Scalar(1))};
}

TEST(Renderer, GivesWhatRenderingAnewWould) {
  Operands draw;
  const core::DeviceInfo device = hopper();
  kernels::Renderer renderer;
  size_t rendered = 0;
  for (int round = 0; round < 150; ++round) {
    for (const View& value : some_expressions(draw)) {
      for (const planner::Step& step : plan_of(value)) {
        const kernels::Template& tmpl = template_of(step);
        const std::vector<Candidate> untuned = kernels::untuned(tmpl, device, step.problem);
        for (const Candidate& candidate : {untuned.front(), untuned.back()}) {
          const kernels::Program reused = renderer.render(tmpl, step, candidate, device);
          const kernels::Program fresh = kernels::render(tmpl, step, candidate, device);
          ASSERT_TRUE(reused.source == fresh.source) << tmpl.name << ", round " << round;
          ASSERT_TRUE(reused.schedule.launches == fresh.schedule.launches) << tmpl.name;
          ++rendered;
        }
      }
    }
  }
  EXPECT_GT(rendered - renderer.written(), 500U) << "too few sources were reused to tell";
}

TEST(Renderer, AGrowingCacheNeedsNoFurtherKernel) {
  for (const core::DeviceInfo& device : {cpu(), hopper()}) {
    profile::Library profiles(device);
    kernels::Renderer renderer;
    std::set<std::string> sources;
    size_t at_first = 0;
    for (int64_t length = 8; length < 128; ++length) {
      const View cache = part(data({12, 1024, 64}), {Slice{}, Slice{0, length}});
      const View scores = data({12, length});
      for (const View& value :
           {product(cache, data({12, 64, 1})), total(scores, 1),
            op(Op::subtract, scores, data({12, 1})), product(data({12, 1, length}), cache)}) {
        const planner::Step step = plan_of(value).at(0);
        const kernels::Template& tmpl = template_of(step);
        const Candidate best = profiles.choose(tmpl, step.problem).front().candidate;
        sources.insert(renderer.render(tmpl, step, best, device).source);
      }
      if (at_first == 0) at_first = sources.size();
    }
    EXPECT_EQ(sources.size(), at_first) << (device.is_cpu ? "CPU" : "GPU");
    EXPECT_LE(renderer.written(), 5 * at_first);
  }
}

}  // namespace
}  // namespace tilewright::test
