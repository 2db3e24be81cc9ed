// What a device must be able to run untuned, whatever its limits. tests/CMakeLists.txt runs these
// on simulated devices with small work-groups, little local memory, and no double.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include <tilewright/algorithms.hpp>

#include "tests/support/support.hpp"

namespace tilewright::test {
namespace {

class Portability : public testing::Test {
 protected:
  void SetUp() override {
    if (!is_simulated() && rounds() == 1)
      GTEST_SKIP() << "set TILEWRIGHT_TEST_ROUNDS above 1 to run it on a real device";
  }

  /// Whole numbers from 0 to 99.
  Values draw(int64_t count) {
    Values values(count);
    for (double& value : values) value = static_cast<double>(random_() % 100);
    return values;
  }

  std::mt19937 random_{1};
};

// A position makes a partial result as large as any gets.
TEST_F(Portability, PositionsAreFoundAlongEveryAxis) {
  constexpr int64_t rows = 37;
  constexpr int64_t columns = 131;
  const Values values = draw(rows * columns);
  Values by_row(rows);
  Values by_column(columns);
  for (int64_t row = 0; row < rows; ++row) {
    for (int64_t column = 0; column < columns; ++column) {
      const double value = values[row * columns + column];
      if (value > values[row * columns + std::lround(by_row[row])]) by_row[row] = column;
      if (value > values[std::lround(by_column[column]) * columns + column])
        by_column[column] = row;
    }
  }
  const Array x = upload(values, {rows, columns}, int64);
  EXPECT_EQ(download(argmax(x, 1)), by_row);
  EXPECT_EQ(download(argmax(x, 0)), by_column);
  EXPECT_EQ(argmax(x).item<int64_t>(),
            std::max_element(values.begin(), values.end()) - values.begin());
}

TEST_F(Portability, ScansRunAlongAndAcrossMemory) {
  constexpr int64_t columns = 300;
  const Values values = draw(5 * columns);
  Values along = values;
  Values across = values;
  for (size_t at = 0; at < values.size(); ++at) {
    if (at % columns > 0) along[at] += along[at - 1];
    if (at >= columns) across[at] += across[at - columns];
  }
  const Array x = upload(values, {5, columns}, int64);
  EXPECT_TRUE(download(cumsum(x, 1)) == along);
  EXPECT_TRUE(download(cumsum(x, 0)) == across);
}

TEST_F(Portability, AlgorithmsKeepTheirOrderOverSeveralGroups) {
  const Values values = draw(9001);
  const Array x = upload(values, {}, int32);
  const Array out = empty(x.shape(), int32, x.context());
  const Functor last_odd({}, {"a", "b"}, "return b % 2 != 0 ? b : a;");
  const auto is_odd = [](double value) { return std::lround(value) % 2 != 0; };
  const auto on_host = [&](double a, double b) { return is_odd(b) ? b : a; };

  Values expected(values.size());
  std::exclusive_scan(values.begin(), values.end(), expected.begin(), -1.0, on_host);
  exclusive_scan(x, out, -1, last_odd);
  EXPECT_TRUE(download(out) == expected);
  EXPECT_EQ(reduce(x, -1, last_odd).as<double>(), on_host(expected.back(), values.back()));

  expected.clear();
  std::copy_if(values.begin(), values.end(), std::back_inserter(expected), is_odd);
  const int64_t count = copy_if(x, out, Functor({}, {"x"}, "return x % 2;"));
  EXPECT_TRUE(download(out[Slice{0, count}]) == expected);
}

TEST_F(Portability, EveryFunctionCompiles) {
  for (const DType dtype : {float32, float16, int64, uint8}) {
    const Array x = upload({1, 2, 3}, {}, dtype);
    Array any = x > 0;
    for (const auto& [name, arity] : elementwise_functions()) {
      const Function function(name);
      try {
        any = logical_or(any, arity == 1 ? function(x) : function(x, x));
      } catch (const TypeError&) {
        // The function refuses this dtype, or would give a float64 that the device lacks.
        EXPECT_TRUE(dtype == int64 || name == "invert" || name.starts_with("bitwise") ||
                    name.ends_with("shift"))
            << name << " of " << name_of(dtype);
      }
    }
    EXPECT_EQ(download(any), Values(3, 1)) << name_of(dtype);
  }
}

TEST_F(Portability, DoubleCompilesOnlyWhereTheDeviceHasIt) {
  const Array x = upload({3});
  const Functor halve({}, {"x"}, "double half_of = x * 0.5; return half_of;");
  if (device_info().has_float64) {
    EXPECT_EQ(download(transformed(x, float32, halve)), Values{1.5});
  } else {
    EXPECT_ERROR(ValueError, transform(x, x, halve), "functor:1:", "double");
  }
}

TEST_F(Portability, EvenlySpacedIntegersAreExactOrRefused) {
  const auto spaced = [] { return linspace(0, 0x1p24 + 1, 2, true, int32, shared_context()); };
  if (device_info().has_float64) {
    EXPECT_EQ(download(spaced()), (Values{0, 0x1p24 + 1}));
  } else {
    EXPECT_ERROR(ValueError, spaced(), "linspace", "float64");
  }
}

TEST_F(Portability, AFunctorMayHoldNumbersThatCWouldMakeDoubles) {
  const Array out = upload({0, 0});
  transform(upload({4, 16}, {}, int32), out,
            Functor({{"k", 0.25}}, {"x"}, "return 0.5 * sqrt(x) + pow(x, 2) * k + fmax(x, 5.0);"));
  EXPECT_TRUE(values_eq_approx(out, upload({10, 82})));
}

}  // namespace
}  // namespace tilewright::test
