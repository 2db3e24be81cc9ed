// Work that the planner joins into one kernel, with the parameters that users get: on this device,
// and as if it were a GPU.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "tests/templates/cases.hpp"
#include "tests/templates/guarded.hpp"

namespace tilewright::test {
namespace {

AssertionResult are_near(const Array& array, const Values& expected, double tolerance) {
  const Values found = download(array);
  if (found.size() != expected.size()) return testing::AssertionFailure() << "the sizes differ";
  for (size_t at = 0; at < found.size(); ++at) {
    if (std::abs(found[at] - expected[at]) <=
            tolerance * std::abs(expected[at]) + tolerance / 100 ||
        (std::isnan(found[at]) && std::isnan(expected[at])))
      continue;
    return testing::AssertionFailure()
           << "at " << at << ": " << found[at] << ", not " << expected[at];
  }
  return testing::AssertionSuccess();
}

Values softmax_of(Values line) {
  const double top = std::ranges::max(line);
  for (double& value : line) value = std::exp(value - top);
  const double total = std::reduce(line.begin(), line.end());
  for (double& value : line) value /= total;
  return line;
}

Values standardized(Values line) {
  const auto count = static_cast<double>(line.size());
  const double mean = std::reduce(line.begin(), line.end()) / count;
  for (double& value : line) value -= mean;
  const double variance = std::inner_product(line.begin(), line.end(), line.begin(), 0.0) / count;
  for (double& value : line) value /= std::sqrt(variance + 1e-5);
  return line;
}

/// `function` of each line of a matrix with `n` columns.
Values by_lines(Values matrix, int64_t n, int64_t axis, Values (*function)(Values)) {
  const int64_t m = std::ssize(matrix) / n;
  for (int64_t line = 0; line < (axis == 0 ? n : m); ++line) {
    const auto place = [&](int64_t at) { return axis == 0 ? at * n + line : line * n + at; };
    Values values(axis == 0 ? m : n);
    for (int64_t at = 0; at < std::ssize(values); ++at) values[at] = matrix[place(at)];
    values = function(values);
    for (int64_t at = 0; at < std::ssize(values); ++at) matrix[place(at)] = values[at];
  }
  return matrix;
}

class Joined : public testing::TestWithParam<bool> {
 protected:
  Values draw_values(int64_t count) {
    Values values(count);
    for (double& value : values) value = static_cast<double>(draw(random_, -4096, 4096)) / 1024;
    return values;
  }
  Array put(const Values& values, const Shape& shape = {}) const {
    return upload(values, shape, float32, context_);
  }
  int64_t launches_of(const std::function<void()>& call) const {
    const int64_t before = context_.statistics().launches;
    call();
    return context_.statistics().launches - before;
  }

  Context context_ = context_as(GetParam());
  Random random_{5};
};

TEST_P(Joined, ASoftmaxIsOneStepAtAnyLengthAndInPlace) {
  std::vector<Shape> shapes{{70, 3}, {67, 64}, {3, 1001}};
  if (!is_simulated()) shapes.insert(shapes.end(), {{65, 768}, {3, 32768}, {1, 300001}});
  for (const Shape& shape : shapes) {
    SCOPED_TRACE(to_string(shape));
    const Values values = draw_values(shape[0] * shape[1]);
    const Array x = put(values, shape);
    const Array powers = exp(x - max(x, 1, true));
    const Statement in_place = assign(x, powers / sum(powers, 1, true));
    const std::vector<StepInfo> steps = explain(in_place);
    ASSERT_EQ(steps.size(), 1);
    EXPECT_EQ(steps[0].template_name, "chain_rows");
    enqueue(in_place);
    EXPECT_TRUE(are_near(x, by_lines(values, shape[1], 1, softmax_of), 1e-5));
  }
}

TEST_P(Joined, ColumnsAreStandardizedInOneStep) {
  std::vector<Shape> shapes{{9, 130}, {301, 3}};
  if (!is_simulated()) shapes.insert(shapes.end(), {{512, 1100}, {100001, 3}});
  for (const Shape& shape : shapes) {
    const Values values = draw_values(shape[0] * shape[1]);
    const Array x = put(values, shape);
    const Array y = (x - mean(x, 0)) / sqrt(var(x, 0) + 1e-5);
    ASSERT_EQ(explain(y).size(), 1);
    EXPECT_EQ(explain(y)[0].template_name, "chain_cols");
    EXPECT_TRUE(are_near(y, by_lines(values, shape[1], 0, standardized), 1e-4)) << to_string(shape);
  }
}

TEST_P(Joined, InfinitiesGiveWhatThePlainExpressionDoes) {
  Values row(4096, -HUGE_VAL);
  EXPECT_TRUE(are_near(nn::softmax(put(row)), Values(4096, NAN), 0));
  row[4094] = row[4095] = 0;
  Values expected(4096);
  expected[4094] = expected[4095] = 0.5;
  EXPECT_TRUE(are_near(nn::softmax(put(row)), expected, 1e-6));
}

TEST_P(Joined, AVarianceDoesNotCancel) {
  EXPECT_TRUE(are_near(nn::layer_norm(put({40000, 40001, 40002, 40003})),
                       {-1.3416, -0.4472, 0.4472, 1.3416}, 1e-4));
}

TEST_P(Joined, LongSumsStayAccurate) {
  if (is_simulated()) GTEST_SKIP() << "it would take minutes";
  for (const Shape& shape : {Shape{2'000'000, 3}, Shape{4'000'000}}) {
    const Array x = put(Values(shape[0] * (shape.size() > 1 ? 3 : 1), 0.1), shape);
    const Array average = mean(x, 0);
    const Array top = max(x, 0);
    evaluate(average, top);
    EXPECT_TRUE(are_near(average, download(top), 1e-6));
  }
}

TEST_P(Joined, AResidualSumAndItsNormAreOneKernel) {
  const Values a = draw_values(int64_t{5} * 96);
  const Values b = draw_values(int64_t{5} * 96);
  Values total(a.size());
  std::ranges::transform(a, b, total.begin(), std::plus());
  const Array x = put(a, {5, 96});
  const Array y = empty({5, 96}, float32, context_);
  const Array sum = x + put(b, {5, 96});
  const Statement both = assign({x, y}, {sum, nn::layer_norm(sum)});
  EXPECT_EQ(explain(both).size(), 1);
  const Enqueued done = enqueue(both);
  ASSERT_EQ(done.results.size(), 2);
  EXPECT_EQ(download(done.results[0]), total);
  EXPECT_TRUE(are_near(done.results[1], by_lines(total, 96, 1, standardized), 1e-4));
}

TEST_P(Joined, AnOptimizersStepIsOneKernel) {
  Values p = draw_values(1003);
  Values m = draw_values(1003);
  Values v(1003, 2);
  const Values g = draw_values(1003);
  const std::vector<Array> state{put(p), put(m), put(v)};
  const Statement step = [&] {
    const Array gradient = put(g);
    const Array new_m = 0.9 * state[1] + 0.1 * gradient;
    const Array new_v = 0.99 * state[2] + 0.01 * gradient * gradient;
    return assign(state, {state[0] - 0.5 * new_m / (sqrt(new_v) + 1e-8), new_m, new_v});
  }();
  for (int turn = 0; turn < 2; ++turn) {
    EXPECT_EQ(launches_of([&] { enqueue(step); }), 1);
    for (size_t at = 0; at < p.size(); ++at) {
      m[at] = 0.9 * m[at] + 0.1 * g[at];
      v[at] = 0.99 * v[at] + 0.01 * g[at] * g[at];
      p[at] -= 0.5 * m[at] / (std::sqrt(v[at]) + 1e-8);
    }
  }
  EXPECT_TRUE(are_near(state[0], p, 1e-4));
  EXPECT_TRUE(are_near(state[1], m, 1e-4));
  EXPECT_TRUE(are_near(state[2], v, 1e-4));
}

TEST_P(Joined, AMinimumAndAMaximumAreOneKernel) {
  const Values values = draw_values(2001);
  const Array x = put(values);
  const Array least = min(x);
  const Array greatest = max(x);
  EXPECT_EQ(launches_of([&] { evaluate(least, greatest); }), 1);
  EXPECT_EQ(least.item<double>(), std::ranges::min(values));
  EXPECT_EQ(greatest.item<double>(), std::ranges::max(values));
}

TEST_P(Joined, ALinesOldResultIsReadBeforeItIsReplaced) {
  const Array x = put({1, 2, 3, 7, 8, 12}, {2, 3});
  const Array running = put({10, 20}, {2, 1});
  enqueue(assign({running, x}, {running + mean(x, 1, true), x - running - max(x, 1, true)}));
  EXPECT_EQ(download(running), (Values{12, 29}));
  EXPECT_EQ(download(x), (Values{-12, -11, -10, -25, -24, -20}));
}

TEST_P(Joined, DivisionByALinesResultIsExact) {
  const int64_t m = is_simulated() ? 12 : 600;
  constexpr int64_t n = 256;
  const Values odd{0, -0.0, INFINITY, NAN, 0x1p-127, -0x1p-110, 0x1p120};
  Random random(1);
  Values elements(m * n);
  Values tops(m * n, -INFINITY);
  for (int64_t at = 0; at < m * n; ++at) {
    const int64_t reach = at / n % 2 == 0 ? 4 : 127;
    const double value =
        std::ldexp(2 * uniform(random) - 1, static_cast<int>(draw(random, -reach, reach)));
    elements[at] = at % 41 == 0 ? odd[at / 41 % odd.size()] : value;
    if (at % n == 0) tops[at] = at / n % 5 == 0 ? elements[at] : std::abs(value);
  }
  for (const DType dtype : {float32, float16, bfloat16}) {
    const Array x = upload(elements, {m, n}, dtype, context_);
    const Array y = upload(tops, {m, n}, dtype, context_);
    ASSERT_EQ(explain(x / max(y, 1, true)).size(), 1);
    const Values joined = download(x / max(y, 1, true));
    const Values apart = download(x / max(y, 1, true).copy());
    for (int64_t at = 0; at < m * n; ++at) {
      ASSERT_TRUE(std::isnan(apart[at]) ? std::isnan(joined[at])
                                        : joined[at] == apart[at] &&
                                              std::signbit(joined[at]) == std::signbit(apart[at]))
          << name_of(dtype) << " at " << at << ": " << joined[at] << ", not " << apart[at];
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Untuned, Joined, testing::Bool(),
                         [](const auto& info) { return info.param ? "gpu" : "cpu"; });

}  // namespace
}  // namespace tilewright::test
