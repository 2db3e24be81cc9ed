// One command list serves many calls: statements with several targets, windows, and routines.
#include "runtime/internals.hpp"
#include "runtime/state.hpp"
#include "tests/support/support.hpp"

namespace tilewright::test {
namespace {

size_t count_plans(const Context& context) {
  return detail::Internals::state(context.queue()).plans.size();
}

TEST(CommandLists, ASlidingWindowIsPlannedOnceForEachAlignment) {
  const Context context = new_context();
  const Array x = counting({200}, context);
  const Array sums = zeros({100}, float32, context);
  const size_t before = count_plans(context);
  for (int64_t at = 0; at < 100; ++at)
    sums[at] = sum(x[Slice{at + 50, at + 90}] - 2 * x[Slice{at, at + 40}]);
  EXPECT_EQ(count_plans(context) - before, 16);
  const Values found = download(sums);
  for (int64_t at = 0; at < 100; ++at) EXPECT_EQ(found[at], 40 * (50 - at) - 780) << at;
}

TEST(CommandLists, LongPlansTakeTheRoomOfMany) {
  support::LruCache<int, int> cache(10);
  cache.insert(0, 0);
  cache.insert(1, 0, 6);
  cache.insert(2, 0, 3);
  EXPECT_EQ(cache.size(), 3);
  cache.insert(3, 0, 2);
  EXPECT_EQ(cache.find(1), nullptr);
  EXPECT_NE(cache.find(2), nullptr);
}

TEST(CommandLists, AWindowThatComesToOverlapItsTargetIsPlannedAnew) {
  for (const int64_t start : {64, 16, 0}) {
    const Array x = counting({128});
    x[Slice{16, 48}] =
        x[Slice{start + 31, start == 0 ? std::nullopt : std::optional(start - 1), -1}];
    const Values found = download(x[Slice{16, 48}]);
    for (int64_t at = 0; at < 32; ++at) EXPECT_EQ(found[at], start + 31 - at) << start;
  }
}

TEST(CommandLists, AStatementReadsAllItsOperandsBeforeItWrites) {
  const Array a = upload({1, 2});
  const Array b = upload({10, 20});
  const Array total = upload({0})[0];
  const Array none = a[Slice{0, 0}];
  const Statement step = assign({a, b, total, none}, {b, a + b, sum(a * b), none});
  EXPECT_EQ(step.targets().size(), 4);
  enqueue(step);
  enqueue(step);
  EXPECT_EQ(download(a), (Values{11, 22}));
  EXPECT_EQ(download(b), (Values{21, 42}));
  EXPECT_EQ(total.item<float>(), 550);
  EXPECT_ERROR(ValueError, assign({a, b}, {a}), "assign", "not 1 for 2");
  EXPECT_ERROR(ValueError, assign({a, a}, {a, b}), "assign", "target 1 is the same");
}

/// `y = alpha * x + y`, on vectors of four.
Routine axpy(const Context& context, int& definitions) {
  const ArrayForm vector{float32, {4}, {1}};
  return {context, {vector, vector}, {float32}, [&](auto arrays, auto numbers) {
            ++definitions;
            return numbers[0] * arrays[1] + arrays[0];
          }};
}

TEST(Routines, RunOnAnyBuffersAtAnyOffsetWithoutBuildingAgain) {
  int definitions = 0;
  const Routine routine = axpy(shared_context(), definitions);
  for (const int64_t offset : {1, 17, 49}) {
    const Array x = counting({64});
    const Array y = ones({40}, float32, shared_context());
    std::vector<Event> events;
    routine.run(std::vector<ArrayPlace>{{y.native(), 32}, {x.native(), offset}}, Values{2},
                &events);
    EXPECT_EQ(events.size(), 1);
    const double first = 2.0 * static_cast<double>(offset) + 1;
    EXPECT_EQ(download(y[Slice{31, 37}]), (Values{1, first, first + 2, first + 4, first + 6, 1}));
  }
  EXPECT_EQ(definitions, 1);
}

TEST(Routines, ReversedArraysAndCapturedOnesAreReadRightAtEveryOffset) {
  const Array x = counting({100});
  const Array y = empty({2}, float32, shared_context());
  const Array step = upload({1, 1});
  const Array doubled = step * 2;
  for (const int64_t start : {19, 35}) {
    const Routine routine(shared_context(), {{float32, {2}, {1}}, {float32, {90}, {-1}}}, {},
                          [&](auto arrays, auto) {
                            return arrays[1][Slice{start, start + 2}] + doubled;
                          });
    for (const int64_t offset : {99, 98, 99}) {
      routine.run(std::vector<ArrayPlace>{{y.native()}, {x.native(), offset}}, {});
      const auto first = static_cast<double>(offset - start + 2);
      EXPECT_EQ(download(y), (Values{first, first - 1}));
      step.set(5);
    }
  }
}

TEST(Routines, ArraysMayOverlap) {
  int definitions = 0;
  const Array x = counting({5});
  axpy(shared_context(), definitions)
      .run(std::vector<ArrayPlace>{{x.native(), 1}, {x.native(), 0}}, Values{10});
  EXPECT_EQ(download(x), (Values{0, 1, 12, 23, 34}));
}

TEST(Routines, BadArgumentsAreRefused) {
  int definitions = 0;
  const Routine routine = axpy(shared_context(), definitions);
  const Array x = counting({4});
  const Array foreign = counting({4}, Context(default_device()));
  using Places = std::vector<ArrayPlace>;
  EXPECT_ERROR(ValueError, routine.run(Places{{x.native()}}, Values{1}), "2 arrays", "not 1");
  EXPECT_ERROR(ValueError, routine.run(Places{{x.native()}, {x.native(), 1 << 20}}, Values{1}),
               "does not fit");
  EXPECT_ERROR(ValueError, routine.run(Places{{x.native(), -1}, {x.native()}}, Values{1}),
               "does not fit");
  EXPECT_ERROR(ValueError, routine.run(Places{{x.native()}, {foreign.native()}}, Values{1}),
               "another OpenCL context");
  EXPECT_ERROR(ValueError, Routine(shared_context(), {{float32, {4}, {}}}, {}, {}), "strides");

  const Routine eager(shared_context(), {{float32, {4}, {1}}}, {},
                      [](auto arrays, auto) { return arrays[0].copy(); });
  EXPECT_ERROR(ValueError, eager.run(Places{{x.native()}}, {}), "must not evaluate");
  EXPECT_EQ(download(x), (Values{0, 1, 2, 3}));
}

}  // namespace
}  // namespace tilewright::test
