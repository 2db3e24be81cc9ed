// When expressions run, what they mean, and how many kernels that takes.
#include "tests/support/quirks.hpp"
#include "tests/support/support.hpp"

namespace tilewright::test {
namespace {

class Laziness : public testing::Test {
 protected:
  /// Since the last call.
  int64_t launches() {
    const int64_t now = shared_context().statistics().launches;
    return now - std::exchange(launched_, now);
  }

  const Array x_ = upload({1, 2, 3});
  const Array y_ = upload({10, 20, 30});
  int64_t launched_ = shared_context().statistics().launches;
};

TEST_F(Laziness, AnExpressionRunsOnceWhenItIsNeeded) {
  const Array z = clamp(x_ + y_, 0, 30);
  EXPECT_EQ(z.shape(), Shape{3});
  EXPECT_TRUE(z.is_pending());
  EXPECT_EQ(launches(), 0);
  EXPECT_EQ(download(z), (Values{11, 22, 30}));
  EXPECT_EQ(download(z), (Values{11, 22, 30}));
  EXPECT_FALSE(z.is_pending());
  EXPECT_EQ(launches(), 1);
}

TEST_F(Laziness, AnExpressionMeansTheValuesThatItWasBuiltFrom) {
  const std::vector<float> host{7, 7, 7};
  const std::vector<std::function<void(const Array&)>> writes{
      [](const Array& x) { x += 1; },
      [](const Array& x) { x[1] = 0; },
      [&](const Array& x) { x.write(host.data()); },
      [&](const Array& x) {
        x[Slice{{}, {}, -1}].write(host.data());
      },
      [](const Array& x) { enqueue(assign(x, 0)); },
      [](const Array& x) { x.native(); }};
  for (size_t at = 0; at < writes.size(); ++at) {
    const Array x = upload({1, 2, 3});
    const Array direct = x + 1;
    const Array indirect = (x + 1) + 1;
    const Array seen_in_part = (x + 1)[Slice{1}];
    const Array unrelated = y_ + 1;
    writes[at](x);
    EXPECT_FALSE(direct.is_pending()) << at;
    EXPECT_TRUE(unrelated.is_pending()) << at;
    EXPECT_EQ(download(direct), (Values{2, 3, 4})) << at;
    EXPECT_EQ(download(indirect), (Values{3, 4, 5})) << at;
    EXPECT_EQ(download(seen_in_part), (Values{3, 4})) << at;
  }
}

TEST_F(Laziness, ATemporaryIsFusedInPlace) {
  y_ += 2 * x_;
  EXPECT_EQ(launches(), 1);
  y_.set(y_ + 2 * y_);
  EXPECT_EQ(launches(), 1);
  EXPECT_EQ(download(y_), (Values{36, 72, 108}));
}

TEST_F(Laziness, AHeldRightHandSideKeepsItsValue) {
  const Array step = x_ + 1;
  x_ += step;
  x_ += step;
  EXPECT_EQ(download(step), (Values{2, 3, 4}));
  EXPECT_EQ(download(x_), (Values{5, 8, 11}));
}

TEST_F(Laziness, ADroppedExpressionNeverRuns) {
  EXPECT_TRUE((x_ * y_).is_pending());
  x_ += 1;
  EXPECT_EQ(launches(), 1);
}

TEST_F(Laziness, WritingToAPendingArrayEvaluatesItFirst) {
  const Array z = x_ + 1;
  const Array later = z + 1;
  z[0] = 9;
  EXPECT_EQ(download(z), (Values{9, 3, 4}));
  EXPECT_EQ(download(later), (Values{3, 4, 5}));
  EXPECT_EQ(download(x_), (Values{1, 2, 3}));
}

TEST_F(Laziness, HandlesAndViewsShareElementsAndCopiesDoNot) {
  Array handle = x_;
  const Array view = x_.reshape({1, 3}).T()[Slice{1}];
  EXPECT_EQ(launches(), 0);
  const Array copy = x_.copy();
  const Array converted = x_.astype(float32);
  handle += 1;
  handle = y_;
  EXPECT_EQ(download(x_), (Values{2, 3, 4}));
  EXPECT_EQ(download(view), (Values{3, 4}));
  EXPECT_EQ(download(copy), (Values{1, 2, 3}));
  EXPECT_EQ(download(converted), (Values{1, 2, 3}));
}

TEST_F(Laziness, AStatementRunsOnlyWhenEnqueuedAndReadsAfresh) {
  const Array held = 2 * x_;
  const Statement statement = assign(y_, y_ + held);
  EXPECT_EQ(launches(), 0);
  EXPECT_EQ(enqueue(statement).events.size(), 1);
  EXPECT_EQ(download(y_), (Values{12, 24, 36}));
  EXPECT_TRUE(held.is_pending());
  x_.set(100);
  EXPECT_EQ(download(enqueue(statement).result), (Values{212, 224, 236}));
  EXPECT_EQ(download(held), (Values{2, 4, 6}));
}

TEST_F(Laziness, EnqueueLeavesAnExpressionPending) {
  const Array z = x_ + y_;
  const Array first = enqueue(z).result;
  const Array second = enqueue(z).result;
  EXPECT_EQ(launches(), 2);
  EXPECT_TRUE(z.is_pending());
  first += 1;
  EXPECT_EQ(download(second), (Values{11, 22, 33}));
  evaluate(z, x_);
  EXPECT_FALSE(z.is_pending());
}

TEST_F(Laziness, AHeldReductionIsNotRepeated) {
  const Array total = sum(x_);
  EXPECT_EQ(download(y_ + total), (Values{16, 26, 36}));
  launches();
  EXPECT_EQ(total.item<float>(), 6);
  EXPECT_EQ(launches(), 0);
}

TEST_F(Laziness, AProductAndItsEpilogueAreOneKernel) {
  const Array a = counting({3, 3});
  EXPECT_EQ(download(maximum(2 * dot(a, a.T()) - y_, 0)),
            (Values{0, 8, 16, 18, 80, 142, 36, 152, 268}));
  EXPECT_EQ(launches(), 1);
}

TEST_F(Laziness, ExplainCompilesAndRunsNothing) {
  const Context context = new_context();
  const Array a = counting({4, 6}, context);
  const Array z = sum(dot(a, a.T()), 0);
  const std::vector<StepInfo> steps = explain(z);
  ASSERT_EQ(steps.size(), 2);
  EXPECT_EQ(steps[0].template_name, "gemm_nt");
  EXPECT_EQ(steps[0].sizes, (Parameters{{"M", 4}, {"N", 4}, {"K", 6}, {"batch", 1}}));
  EXPECT_EQ(steps[1].template_name, "reduce_2d_cols");
  EXPECT_TRUE(z.is_pending());
  EXPECT_TRUE(explain(a).empty());
  EXPECT_EQ(context.statistics().compiles + context.statistics().launches, 0);
}

TEST_F(Laziness, NewSizesAndScalarsCompileNothing) {
  const Context context = new_context();
  const auto run = [&](int64_t length, double factor) {
    EXPECT_EQ(download(counting({length}, context) * factor).back(), (length - 1) * factor);
    return context.statistics().compiles;
  };
  EXPECT_EQ(run(100, 2), 1);
  EXPECT_EQ(run(100, 0.5), 1);
  EXPECT_EQ(run(70001, -3), 1);
  context.clear_caches();
  EXPECT_EQ(context.statistics().bytes_pooled, 0);
  EXPECT_EQ(run(100, 2), 2);
}

TEST_F(Laziness, ALoopThatExtendsAnExpressionRunsInBoundedMemory) {
  const Context context = new_context();
  const Values ones(1024, 1);
  Array total = upload(ones, {}, float32, context);
  const int64_t one_array = context.statistics().bytes_in_use;
  int64_t peak = 0;
  for (int step = 0; step < 500; ++step) {
    total = total + upload(ones, {}, float32, context);
    peak = std::max(peak, context.statistics().bytes_in_use);
  }
  EXPECT_EQ(download(total), Values(1024, 501));
  EXPECT_LT(peak, 64 * one_array);
  EXPECT_LT(context.statistics().compiles, 10);
  total = Array();
  EXPECT_EQ(context.statistics().bytes_in_use, queue_bytes());
}

TEST_F(Laziness, ALoopThatLooksAtEachStepDoesNotStartOver) {
  const Context context = new_context();
  Array x = counting({3}, context);
  for (int step = 1; step <= 30; ++step) {
    x = x + 1;
    ASSERT_EQ(max(x).item<float>(), 2 + step);
  }
  EXPECT_LE(context.statistics().launches, 60);
  EXPECT_LT(context.statistics().compiles, 8);
}

}  // namespace
}  // namespace tilewright::test
