// Results that a detour through float32, or a wide built-in, would spoil.
#include <cmath>
#include <limits>

#include <tilewright/algorithms.hpp>

#include "core/element.hpp"
#include "driver/driver_table.hpp"
#include "tests/support/support.hpp"

namespace tilewright::test {
namespace {

using Longs = std::vector<int64_t>;

template <class T>
Array vector_of(const std::vector<T>& values) {
  return array(values, shared_context());
}

template <class T>
std::vector<T> last_three(const Array& x) {
  return x[Slice{-3, x.size()}].to_vector<T>();
}

TEST(Exactness, AZeroLeavesOtherLanesOfPowAndFmodAlone) {
  if (!device_info().has_float64) GTEST_SKIP() << "no float64";
  const Context context = new_context();
  const Array x = upload({1, 2, 3, 4, 5}, {}, float64, context);
  for (const int64_t width : {8, 16}) {
    context.queue().set_override("elementwise_1d", float64,
                                 {"contiguous", {{"vector_width", width}}});
    const Values cubes = download(pow(x, 3) + fmod(x, x - 0.5));
    const Values expected{1, 8.5, 27.5, 64.5, 125.5};
    for (size_t at = 0; at < cubes.size(); ++at) EXPECT_NEAR(cubes[at], expected[at], 1e-12);
  }
}

TEST(Exactness, OnlyAnOldPoclOnX86SplitsItsDoubles) {
  const auto splits = [](const std::string& target, const std::string& version) {
    core::DeviceInfo device;
    driver::apply_driver_table({.platform = "Portable Computing Language",
                                .device_version = target,
                                .driver_version = version,
                                .is_cpu = true},
                               device);
    return device.quirks.contains(core::Quirk::wide_frexp_spoils_lanes);
  };
  EXPECT_TRUE(splits("cpu-x86_64", "6.0"));
  EXPECT_FALSE(splits("cpu-x86_64", "7.0"));
  EXPECT_FALSE(splits("cpu-aarch64", "6.0"));
}

TEST(Exactness, WholeFloatsMakeExactRanges) {
  const Context& context = shared_context();
  EXPECT_EQ(last_three<int64_t>(arange(2e7 - 99, 2e7, 1.0, int64, context)),
            (Longs{19'999'997, 19'999'998, 19'999'999}));
  EXPECT_EQ(last_three<int64_t>(arange(0, 1e9, 1e8 + 1, int32, context)),
            (Longs{700'000'007, 800'000'008, 900'000'009}));
  EXPECT_EQ(last_three<float>(arange(-1e9 - 1, 3e7, 1e7, float32, context)),
            (std::vector<float>{9'999'999, 19'999'999.0, 29'999'999.0}));
  EXPECT_EQ(last_three<float>(arange(0, ~uint64_t{0}, uint64_t{1} << 62, float32, context)),
            (std::vector<float>{0x1p62, 0x1p63, 0x3p62}));

  const Array out = empty({3}, int64, context);
  sequence(out, 1.7e9 + 1, 1.0);
  EXPECT_EQ(out.to_vector<int64_t>(), (Longs{1'700'000'001, 1'700'000'002, 1'700'000'003}));
}

TEST(Exactness, ARangeOfLargeIntegersWithFractionsIsRightOrRefused) {
  const auto range = [] { return arange(1e9 + 0.5, 1e9 + 5, 1.5, int64, shared_context()); };
  if (device_info().has_float64) {
    EXPECT_EQ(range().to_vector<int64_t>(), (Longs{1'000'000'000, 1'000'000'002, 1'000'000'003}));
  } else {
    EXPECT_ERROR(TypeError, range(), "float64");
  }
}

/// The six comparisons, one in each bit.
template <class A, class B>
auto comparisons(const A& a, const B& b) {
  return (a < b) + 2 * (a <= b) + 4 * (a == b) + 8 * (a != b) + 16 * (a >= b) + 32 * (a > b);
}

/// On the host, long double holds both sides.
template <class Integer>
void expect_exact_comparisons() {
  using Limits = std::numeric_limits<Integer>;
  const std::vector<Integer> integers{
      Limits::min(), 0, 2, 3, 1'699'999'999, 1'700'000'000, 1'700'000'001, Limits::max()};
  const Array x = vector_of(integers);
  const auto expected = [&](long double number, bool is_first) {
    Longs bits;
    for (const long double each : integers)
      bits.push_back(is_first ? comparisons(number, each) : comparisons(each, number));
    return bits;
  };
  const auto found = [](const Array& bits) { return bits.to_vector<int64_t>(); };
  const double limit = std::ldexp(1, Limits::digits);
  for (const double number : Values{1.7e9, 2.5, -0.5, limit, -limit, 1e30, -INFINITY, NAN}) {
    const Array floats = vector_of(std::vector<float>(integers.size(), number));
    EXPECT_EQ(found(comparisons(x, floats)), expected(static_cast<float>(number), false)) << number;
  }
  for (const double number : Values{1.7e9 + 1, 2 + 1e-9, -0.5, limit, NAN})
    EXPECT_EQ(found(comparisons(number, x)), expected(number, true)) << number;
}

TEST(Exactness, IntegersCompareExactlyWithFloats) {
  const Array stamp = vector_of<int64_t>({1'700'000'001});
  EXPECT_TRUE((stamp > 1.7e9).item<bool>());
  EXPECT_TRUE((stamp > Scalar(1.7e9, float64)).item<bool>());
  EXPECT_FALSE(contains(explain(stamp > Scalar(1.7e9, float64)).at(0).source, {"double"}));
  EXPECT_TRUE((vector_of<int8_t>({1}) < 1 + 1e-9).item<bool>());
  EXPECT_TRUE((vector_of<float>({1.7e9}) < Scalar(1'700'000'001, int64)).item<bool>());
  expect_exact_comparisons<int32_t>();
  expect_exact_comparisons<uint64_t>();
}

/// Just above a tie, on it, and just below the next.
template <class T>
void expect_one_rounding(DType to, T one, T half_step, T little) {
  std::vector<T> values{one + half_step + little, one + half_step, one + 3 * half_step - little};
  Values expected{1.0 * one + 2.0 * half_step, 1.0 * one, 1.0 * one + 2.0 * half_step};
  if constexpr (std::is_signed_v<T>) {
    values.push_back(-values[0]);
    expected.push_back(-expected[0]);
  }
  if constexpr (std::is_integral_v<T>) {
    values.push_back(std::numeric_limits<T>::min());
    expected.push_back(values.back());
  }
  for (size_t at = 0; at < values.size(); ++at)
    EXPECT_EQ(core::converted(values[at], to).template as<double>(), expected[at]);
  if (std::is_floating_point_v<T> && !device_info().has_float64) return;
  EXPECT_EQ(download(vector_of(values).astype(to)), expected);
}

TEST(Exactness, WideNumbersAreRoundedOnceToSixteenBits) {
  expect_one_rounding<double>(bfloat16, 1, 0x1p-8, 0x1p-40);
  expect_one_rounding<double>(float16, 1, 0x1p-11, 0x1p-40);
  expect_one_rounding<int32_t>(bfloat16, 1 << 30, 1 << 22, 1);
  expect_one_rounding<int64_t>(bfloat16, int64_t{1} << 62, int64_t{1} << 54, 1);
  expect_one_rounding<uint64_t>(bfloat16, uint64_t{1} << 63, uint64_t{1} << 55, 1);
}

TEST(Exactness, AFunctorOfDoublesIsRoundedOnceToSixteenBits) {
  if (!device_info().has_float64) GTEST_SKIP() << "no float64";
  const Array out = empty({1}, bfloat16, shared_context());
  transform(vector_of<double>({1 + 0x1p-8 + 0x1p-40}), out, Functor({}, {"x"}, "return x;"));
  EXPECT_EQ(out.item<double>(), 1.0078125);
}

TEST(Exactness, ANegativePowerOfAnIntegerIsAnErrorAtReadBack) {
  const Context context = new_context();
  for (const DType dtype : {int8, int64}) {
    const Array two = upload({2, 2, 2}, {}, dtype, context);
    EXPECT_ERROR(ValueError, download(pow(two, upload({1, -2, 3}, {}, dtype, context))), "pow",
                 "-2");
    // Lanes past the end hold 0 - 1.
    EXPECT_EQ(download(pow(two, upload({1, 2, 3}, {}, dtype, context) - 1)), (Values{1, 2, 4}));
  }
  EXPECT_ERROR(ValueError, sum(pow(2, upload({1, -7}, {}, int32, context))).item(), "-7");
}

}  // namespace
}  // namespace tilewright::test
