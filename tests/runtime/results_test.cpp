// Inputs that have broken similar libraries, and what the results promise.
#include <cmath>
#include <cstring>
#include <limits>
#include <random>

#include "core/layout.hpp"
#include "tests/support/quirks.hpp"
#include "tests/support/support.hpp"

namespace tilewright::test {
namespace {

/// Floats of all 24 bits, from -1 to 1.
Values noise(int64_t count, unsigned seed) {
  std::mt19937 random(seed);
  Values values(count);
  for (double& value : values) value = static_cast<float>(random() * 0x1p-31 - 1);
  return values;
}

Array filled(const Shape& shape, double value, DType dtype = float32) {
  return upload(Values(core::count(shape), value), shape, dtype);
}

TEST(Results, OldContentsOfATargetAreNotRead) {
  const Array matrix = filled({2, 2}, NAN);
  const Array vector = filled({2}, NAN);
  matrix.set(dot(counting({2, 3}), counting({3, 2})));
  vector.set(dot(counting({2, 3}), counting({3})));
  EXPECT_EQ(download(matrix), (Values{10, 13, 28, 40}));
  EXPECT_EQ(download(vector), (Values{5, 14}));
}

TEST(Results, RaggedAndUnitExtents) {
  for (const Shape& sizes : std::vector<Shape>{{7, 7, 7},
                                               {7, 11, 15},
                                               {15, 15, 11},
                                               {1, 1, 9},
                                               {1, 7, 3},
                                               {7, 1, 3},
                                               {7, 3, 1},
                                               {1, 1, 1}}) {
    const int64_t m = sizes[0];
    const int64_t n = sizes[1];
    const int64_t k = sizes[2];
    Values expected(m * n);
    for (int64_t at = 0; at < m * n; ++at) {
      for (int64_t p = 0; p < k; ++p) {
        const int64_t row = at / n;
        expected[at] += static_cast<double>((row * k + p) * (at % n * k + p));
      }
    }
    EXPECT_EQ(download(dot(counting({m, k}), counting({n, k}).T())), expected) << to_string(sizes);
  }
}

TEST(Results, BatchAxesBroadcast) {
  const Array a = counting({2, 1, 2, 2});
  const Array b = upload({1, 0, 0, 1, 0, 1, 1, 0, 1, 1, 1, 1}, {3, 2, 2});
  EXPECT_EQ(download(matmul(a, b)),
            (Values{0, 1, 2, 3, 1, 0, 3, 2, 1, 1, 5, 5, 4, 5, 6, 7, 5, 4, 7, 6, 9, 9, 13, 13}));
}

TEST(Results, EmptyInputs) {
  EXPECT_EQ(download(dot(counting({2, 0}), counting({0, 3}))), Values(6, 0));
  EXPECT_EQ(dot(counting({0, 2}), counting({2, 3})).shape(), (Shape{0, 3}));
  EXPECT_EQ(sum(counting({0})).item<float>(), 0);
  EXPECT_EQ(prod(counting({0})).item<float>(), 1);
  EXPECT_EQ(download(counting({0}) + 1), Values{});
  EXPECT_EQ(download(max(counting({0, 3}), 1)), Values{});
  EXPECT_ERROR(ValueError, max(counting({0})), "max", "no elements");
  EXPECT_ERROR(ValueError, argmin(counting({3, 0}), 1), "argmin", "(3, 0)");
}

TEST(Results, NothingIsWrittenPastTheEnd) {
  const Array y = filled({200}, 1);
  y[Slice{0, 144}] += 2 * filled({144}, 3);
  Values expected(144, 7);
  expected.resize(200, 1);
  EXPECT_EQ(download(y), expected);
}

TEST(Results, TiesAndNansAreAsInNumPy) {
  EXPECT_EQ(argmax(upload({1, 5, 5})).item<int>(), 1);
  EXPECT_EQ(argmax(upload({-INFINITY, -INFINITY})).item<int>(), 0);
  EXPECT_TRUE(std::isnan(min(upload({NAN, -0.5})).item<float>()));
  EXPECT_EQ(argmin(upload({NAN, -0.5})).item<int>(), 0);
  // First in the order that the user sees, not in that of memory.
  EXPECT_EQ(argmax(upload({0, 5, 0, 5, 0, 0}, {2, 3}).T()).item<int>(), 1);
}

TEST(Results, OverlappingAssignmentsAreAsInNumPy) {
  const Array x = counting({3});
  x.set(dot(counting({3, 3}), x));
  EXPECT_EQ(download(x), (Values{5, 14, 23}));

  const Array shifted = counting({100000});
  Values expected = download(shifted);
  expected.insert(expected.begin(), 0);
  expected.pop_back();
  shifted[Slice{1}] = shifted[Slice{0, -1}];
  EXPECT_TRUE(download(shifted) == expected);

  const Array a = counting({70, 70});
  expected = download(a.T());
  a.set(a.T());
  EXPECT_TRUE(download(a) == expected);

  const Array square = counting({2, 2});
  square += dot(square, square.T());
  EXPECT_EQ(download(square), (Values{1, 4, 5, 16}));
}

TEST(Results, ManyInputsAndDeepSharingFuse) {
  std::vector<Array> terms(1000);
  for (size_t at = 0; at < terms.size(); ++at) terms[at] = filled({5}, static_cast<double>(at));
  const Statistics before = shared_context().statistics();
  Array total = terms[0];
  for (size_t at = 1; at < terms.size(); ++at) total = total + terms[at];
  EXPECT_EQ(download(total), Values(5, 499500));
  EXPECT_LT(shared_context().statistics().launches - before.launches, 100);
  EXPECT_LT(shared_context().statistics().compiles - before.compiles, 5);

  Array x = terms[1];
  for (int step = 0; step < 60; ++step) x = x + x;
  EXPECT_EQ(download(x), Values(5, 0x1p60));
}

TEST(Results, FusionNeverContractsAMultiplyAndAnAdd) {
  // The square is 1 + 2^-11 + 2^-24, whose last term rounding drops and an FMA would keep.
  const Array a = filled({37}, 1 + 0x1p-12);
  const Array c = filled({37}, -1 - 0x1p-11);
  EXPECT_EQ(download(a * a + c), Values(37, 0));
  EXPECT_EQ(max(abs(a * a + c)).item<float>(), 0);
  const Array identity = upload({1, 0, 0, 1}, {2, 2});
  EXPECT_EQ(download(dot(identity, filled({2, 2}, 1 + 0x1p-12)) * a[0] + c[0]), Values(4, 0));
}

TEST(Results, EachOperatorRoundsToItsDtype) {
  const Array big = filled({3}, 2048, float16);
  EXPECT_EQ(download(big + 1 - big), Values(3, 0));
  EXPECT_EQ(download(filled({3}, 200, uint8) * 2 / 2), Values(3, 72));
  // A reduction rounds once, at its end.
  EXPECT_EQ(sum(filled({4096}, 1, float16)).item<float>(), 4096);
}

TEST(Results, DivisionAndRootsRoundCorrectlyWhereOffered) {
  if (!device_info().has_exact_divide) GTEST_SKIP() << "the device does not offer it";
  const Values a = noise(1000, 1);
  const Values b = noise(1000, 2);
  const std::vector<float> found = (sqrt(abs(upload(a))) / pow(upload(b), 2)).to_vector<float>();
  for (size_t at = 0; at < a.size(); ++at) {
    const auto square = static_cast<float>(b[at] * b[at]);
    ASSERT_EQ(found[at], std::sqrt(std::abs(static_cast<float>(a[at]))) / square) << at;
  }
}

TEST(Results, ProductsUseEveryBitOfFloat32) {
  const Values values = noise(40 * 40, 3);
  EXPECT_TRUE(download(dot(upload(values, {40, 40}), eye(40, 40, 0, float32, shared_context()))) ==
              values);
}

TEST(Results, SplitSumsGiveTheSameBitsEveryTime) {
  if (cuts_long_loops()) GTEST_SKIP() << "the driver cannot run such loops";
  const Context context = new_context();
  context.queue().set_override("gemm_nt", float32,
                               {device_info().is_cpu ? "packed" : "tiled", {{"split_k", 13}}});
  const Values values = noise(1 << 20, 4);
  const Array x = upload(values, {}, float32, context);
  const Array wide = x.reshape({16, -1});
  for (const Array& split : {sum(x), sum(x.reshape({-1, 16}), 0), dot(wide, wide.T())}) {
    ASSERT_GT(explain(split).at(0).workspace_bytes, 0);
    const Values first = download(enqueue(split).result);
    for (int again = 0; again < 20; ++again) ASSERT_EQ(download(enqueue(split).result), first);
  }
  double exact = 0;
  for (const double value : values) exact += value;
  EXPECT_NEAR(sum(x).item<double>(), exact, 0.05);
}

TEST(Results, TheRestOfTheFunctionsWork) {
  const Context& context = shared_context();
  const Array x = arange(1, 7, 2, float32, context);
  EXPECT_EQ(download(where(x > 2, -x, 0.5)), (Values{0.5, -3, -5}));
  EXPECT_EQ(download(outer(x, x[Slice{0, 2}])), (Values{1, 3, 3, 9, 5, 15}));
  EXPECT_EQ(download(concatenate({x, x[Slice{1}]})), (Values{1, 3, 5, 3, 5}));
  EXPECT_EQ(download(stack({x, x}, 1)), (Values{1, 1, 3, 3, 5, 5}));
  EXPECT_EQ(download(diag(counting({3, 3}), 1)), (Values{1, 5}));
  EXPECT_EQ(mean(x).item<float>(), 3);
  EXPECT_FALSE(values_eq(x, x + 1e-6));
  EXPECT_TRUE(values_eq_approx(x, x + 1e-6));
  EXPECT_TRUE(contains(to_string(x), {"1", "3", "5"}));
}

TEST(Results, ArraysMayPass2To31Elements) {
  constexpr int64_t length = (int64_t{1} << 31) + 1;
  if (rounds() == 1) GTEST_SKIP() << "set TILEWRIGHT_TEST_ROUNDS above 1 to run it";
  if (device_info().max_allocation < length) GTEST_SKIP() << "the device has too little memory";
  const Array x = ones({length}, uint8, new_context());
  EXPECT_EQ(sum(x).item<int64_t>(), 2147483649);
  x[-1] = 2;
  EXPECT_EQ(argmax(x).item<int64_t>(), length - 1);
}

TEST(Errors, NameTheOperationAndTheValues) {
  const Array a = counting({3, 4});
  const Array b = counting({5, 2});
  EXPECT_ERROR(ValueError, dot(a, b), "dot: shapes (3, 4) and (5, 2) do not align");
  EXPECT_ERROR(ValueError, a + b, "add", "(3, 4)", "(5, 2)");
  EXPECT_ERROR(ValueError, a.set(b), "(5, 2)", "(3, 4)");
  EXPECT_ERROR(ValueError, a[0] += a, "in place", "(4,)");
  EXPECT_ERROR(ValueError, matmul(counting({2, 3, 3}), counting({4, 3, 3})), "batch");
  EXPECT_ERROR(ValueError, a.reshape({5, -1}), "reshape", "(3, 4)");
  EXPECT_ERROR(ValueError, concatenate({a, b}), "concatenate", "(5, 2)");
  EXPECT_ERROR(ValueError, broadcast_to(a, {2, 3, 4}).set(0), "broadcast");
  EXPECT_ERROR(ValueError, a.item(), "(3, 4)");
  EXPECT_ERROR(ValueError, upload({1, 2, 3}, {2, 2}), "3 values", "(2, 2)");
  EXPECT_ERROR(ValueError, empty({-1}, float32, a.context()), "negative");
  EXPECT_ERROR(ValueError, Shape({1, 1, 1, 1, 1, 1, 1, 1, 1}), "at most 8");
  EXPECT_ERROR(ValueError, Array() + 1, "handle to nothing");
  EXPECT_ERROR(AxisError, sum(a, 2), "sum", "axis 2");
  EXPECT_ERROR(IndexError, a[3], "index 3", "size 3");
  EXPECT_ERROR(TypeError, a & a, "bitwise_and", "float32");
  EXPECT_ERROR(TypeError, upload({1}, {}, int32) += 0.5, "float32", "int32");
  EXPECT_EQ(download(a), download(counting({3, 4})));
}

TEST(Errors, ContextsDoNotMix) {
  const Array here = counting({2, 2});
  const Array there = counting({2, 2}, new_context());
  EXPECT_ERROR(ValueError, here + there, "add", "different contexts");
  EXPECT_ERROR(ValueError, dot(here, there), "dot", "different contexts");
  EXPECT_ERROR(ValueError, here.set(there), "different contexts");
  EXPECT_ERROR(ValueError, assign(here, there), "different contexts");
  EXPECT_ERROR(ValueError, stack({here, there}), "different contexts");
  EXPECT_ERROR(ValueError, enqueue(here + 1, {.queue = there.context().queue()}), "queue",
               "different contexts");
}

TEST(Errors, TooLargeAnArrayLeavesTheContextWorking) {
  const Context& context = shared_context();
  const int64_t large = int64_t{1} << 40;
  EXPECT_ERROR(MemoryError, zeros({int64_t{1} << 60}, uint8, context), "cannot allocate");
  EXPECT_ERROR(ValueError, empty({large, large}, float32, context), "too large");
  const Array x = counting({3});
  EXPECT_ERROR(MemoryError, evaluate(broadcast_to(x, {large, 3}) + 1), "cannot");
  EXPECT_ERROR(ValueError, broadcast_to(x[0], {large, 1}) + broadcast_to(x[0], {large}),
               "too large");
  const Array endless = broadcast_to(filled({1}, 1, uint8), {int64_t{1} << 62});
  EXPECT_ERROR(ValueError, concatenate({endless, endless, endless, endless}), "too large");
  EXPECT_ERROR(ValueError, endless.astype(float32), "too large");
  EXPECT_ERROR(ValueError, outer(endless, endless), "too large");
  EXPECT_ERROR(ValueError, dot(broadcast_to(x, {large, 3}), broadcast_to(x, {large, 3}).T()),
               "too large");
  EXPECT_ERROR(ValueError, cumsum(endless, 0, int64), "too large");
  EXPECT_ERROR(ValueError, diag(x, std::numeric_limits<int64_t>::min()), "too large");
  EXPECT_ERROR(ValueError, x.reshape({large, large, -1}), "too large");
  EXPECT_ERROR(ValueError, arange(0, 1e30, 1, float32, context), "too many");
  EXPECT_EQ(download(x + 1), (Values{1, 2, 3}));
}

TEST(Errors, Float64NeedsADeviceThatHasIt) {
  core::DeviceInfo info = device_info();
  info.has_float64 = false;
  const Array x = counting({3}, new_context(info));
  EXPECT_ERROR(TypeError, empty({3}, float64, x.context()), "no float64");
  EXPECT_ERROR(TypeError, x.astype(float64), "no float64");
  EXPECT_ERROR(TypeError, evaluate(x > Scalar(0.5, float64)), "no float64");
  EXPECT_EQ(download(x * 0.5), (Values{0, 0.5, 1}));
}

}  // namespace
}  // namespace tilewright::test
