// Sorts against std::stable_sort: the sweep's cases, and the choices that users get.
#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include <tilewright/algorithms.hpp>

#include "runtime/templates.hpp"
#include "templates/sort/order.hpp"
#include "tests/templates/cases.hpp"

namespace tilewright::test {
namespace {

using expression::View;

/// For each element of the sorted rows, where it was.
template <class Less>
std::vector<int64_t> stable_order(const Values& keys, int64_t length, const Less& less) {
  std::vector<int64_t> order(keys.size());
  std::iota(order.begin(), order.end(), 0);
  for (auto row = order.begin(); row != order.end(); row += length)
    std::stable_sort(row, row + length,
                     [&](int64_t a, int64_t b) { return less(keys[a], keys[b]); });
  return order;
}

Values in_order(const Values& values, const std::vector<int64_t>& order) {
  Values result(order.size());
  std::ranges::transform(order, result.begin(), [&](int64_t at) { return values[at]; });
  return result;
}

/// Of all magnitudes, so that every byte differs, and with each value there a few times.
Values draw_keys(Random& random, int64_t count, DType dtype) {
  const int bits = std::min(8 * static_cast<int>(size_of(dtype)) - 3, dtype == float16 ? 12 : 48);
  Values keys(count);
  for (int64_t at = 0; at < count; ++at) {
    const auto whole = static_cast<double>(
        draw(random, is_unsigned_integer(dtype) ? 0 : -(int64_t{1} << bits), int64_t{1} << bits));
    keys[at] =
        at > 0 && random() % 2 == 0
            ? keys[random() % at]
            : rounded(dtype, is_floating(dtype) ? std::ldexp(whole, -static_cast<int>(random() % 8))
                                                : whole);
  }
  return keys;
}

class SortCases : public Cases {
 public:
  using Cases::Cases;

  std::vector<std::string> uses() const override { return {"pairs", "keys", "falling", "functor"}; }
  std::vector<kernels::SizeInfo> sizes() const override { return {{"N"}, {"rows"}}; }
  std::vector<DType> other_dtypes() const override { return many_dtypes; }
  kernels::Problem problem(const Form& form) const override {
    kernels::Problem problem = Cases::problem(form);
    if (form.use == "functor") problem.traits["has_comparator"] = 1;
    if (form.use != "keys") problem.details["carried_bytes"] = 4;
    return problem;
  }
  Sizes tile_of(const Candidate& candidate) const override {
    return {{"N", value_of(candidate, "group_n") * value_of(candidate, "item_n") *
                      value_of(candidate, "run")}};
  }
  Sizes within_reach(const Candidate& candidate, Sizes sizes) const override {
    // Each row takes a whole group's tile.
    const int64_t most = candidate.variant.ends_with("radix") ? (is_simulated() ? 2 : 64) : 1 << 20;
    if (sizes.value_or("rows", 1) > most) sizes.set("rows", most);
    return sizes;
  }
  bool is_costly(const Candidate& candidate) const override {
    return value_of(candidate, "item_n") > 8 || value_of(candidate, "group_n") > 256 ||
           value_of(candidate, "run") > 128;
  }

  Case pose(const Ingredients& given) const override {
    const std::string& use = given.form.use;
    const int64_t length = given.sizes["N"];
    const Shape shape{given.sizes["rows"], length};
    Guarded keys = given.input(0, shape);
    keys.set(draw_keys(given.random, core::count(shape), given.form.dtype));
    Guarded values(given.context, int32, shape, given.form.placements[1]);
    values.set(draw_keys(given.random, core::count(shape), int32));

    kernels::Order order{use == "falling"};
    if (use == "functor") {
      order.closure.function = std::make_shared<const expression::UserFunction>(
          expression::UserFunction{{"a", "b"}, {}, "return (a < 0 ? -a : a) > (b < 0 ? -b : b);"});
    }
    const std::vector<int64_t> expected =
        stable_order(keys.values(), length, [&](double a, double b) {
          return use == "functor" ? std::abs(a) > std::abs(b) : use == "falling" ? a > b : a < b;
        });
    Case posed{runtime::express(std::vector{keys.array(), values.array()},
                                [&](std::span<const View> x) {
                                  return use == "keys" ? std::vector{kernels::sort(x[0], 1)}
                                                       : kernels::sort_by_key(x[0], x[1], 1, order);
                                }),
               {in_order(keys.values(), expected), in_order(values.values(), expected)}};
    return posed;
  }
};

const bool has_sort_cases = register_cases<SortCases>("sort");

/// With the untuned choices of a GPU, or of a CPU.
class Sorts : public testing::TestWithParam<bool> {
 protected:
  /// One for each variant and for each count of passes.
  static constexpr std::array<int64_t, 6> lengths{1, 200, 3001, 8191, 20'011, 300'007};

  Context context_ = context_as(GetParam());
  Random random_{7};
};

TEST_P(Sorts, PutNanLastAndKeepEveryBit) {
  const Values special{-NAN, 0.0, -0.0, -INFINITY, NAN, INFINITY, 0x1p-140, -0x1p-140};
  for (const int64_t length : lengths) {
    Values keys = draw_keys(random_, length, float32);
    for (double& key : keys) key = random_() % 4 == 0 ? pick(random_, special) : key;
    const std::vector<int64_t> expected = stable_order(keys, length, [](double a, double b) {
      return a < b || (std::isnan(b) && !std::isnan(a));
    });
    const TopK all = top_k(upload(keys, {}, float32, context_), length, 0, false);
    evaluate(all.values, all.indices);
    EXPECT_EQ(all.indices.to_vector<int64_t>(), expected) << length;
    const auto bits = [](double key) { return std::bit_cast<uint64_t>(key); };
    EXPECT_TRUE(std::ranges::equal(download(all.values), in_order(keys, expected), {}, bits, bits));
  }
}

TEST_P(Sorts, WorkInPlaceWithLittleMoreMemoryThanTheirData) {
  for (const int64_t length : lengths) {
    const Values keys = draw_keys(random_, length, int32),
                 values = draw_keys(random_, length, int16);
    const Array sorted = upload(keys, {}, int32, context_),
                moved = upload(values, {}, int16, context_);
    context_.release_memory();
    stable_sort_by_key(sorted, moved);
    const std::vector<int64_t> expected = stable_order(keys, length, std::less());
    EXPECT_EQ(download(sorted), in_order(keys, expected)) << length;
    EXPECT_EQ(download(moved), in_order(values, expected)) << length;
    // The pool rounds sizes up by at most an eighth.
    EXPECT_LE(context_.statistics().bytes_pooled, 6 * length * 11 / 10 * 9 / 8 + 4096) << length;
  }
}

TEST_P(Sorts, GiveOnlyTheirOwnElementsWithAFunctorThatIsNoOrder) {
  const Functor coin({}, {"a", "b"}, "return ((uint32_t)a * 2654435761u + b) * 40503u >> 31;");
  const Array keys = arange(1, 20'012, 1, int32, context_);
  stable_sort(keys, coin);
  const std::vector<int> found = keys.to_vector<int>();
  EXPECT_GE(std::ranges::min(found), 1);
  EXPECT_LE(std::ranges::max(found), 20'011);
}

TEST_P(Sorts, ScanSegmentsOfAnyLength) {
  for (const int64_t length : {1, 200, 70'001}) {
    const Values terms = draw_keys(random_, length, int32);
    Values keys(length), expected = terms;
    for (int64_t at = 1; at < length; ++at) {
      keys[at] = keys[at - 1] + (at > length / 3 && random_() % 9 == 0 ? 1 : 0);
      if (keys[at] == keys[at - 1]) expected[at] += expected[at - 1];
    }
    const Array sums = empty({length}, int64, context_);
    inclusive_scan_by_key(upload(keys, {}, int32, context_), upload(terms, {}, int32, context_),
                          sums);
    EXPECT_EQ(download(sums), expected) << length;
  }
}

INSTANTIATE_TEST_SUITE_P(Choices, Sorts, testing::Bool(),
                         [](const auto& info) { return info.param ? "gpu" : "cpu"; });

}  // namespace
}  // namespace tilewright::test
