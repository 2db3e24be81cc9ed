// Matrix products: the sweep's cases, computed on the host too, and sums that are split by hand.
#include "tests/templates/product_cases.hpp"
#include "tests/templates/sweep.hpp"

namespace tilewright::test {
namespace {

using kernels::ProductSizes;

/// A factor of (batch, own, depth) as it lies in memory, and its elements.
std::pair<Array, Values> factor(const Ingredients& given, size_t which, const Shape& sizes,
                                bool is_along_own, bool is_computed) {
  const auto [batch, own, depth] = std::tuple(sizes[0], sizes[1], sizes[2]);
  const Shape shape = batched(batch, is_along_own ? Shape{depth, own} : Shape{own, depth});
  if (!is_computed) {
    const Guarded plain = given.input(which, shape);
    return {plain.array(), plain.values()};
  }
  const int64_t block = given.form.use == "blocks" ? 8 : depth;
  const Shape parts = is_along_own ? Shape{batch, depth / block, block, own}
                                   : Shape{batch, own, depth / block, block};
  Shape one_for_each = parts;
  one_for_each[is_along_own ? 2 : 3] = 1;
  Guarded whole(given.context, int8, parts, given.form.placements[which]);
  whole.randomize(given.random);
  const Guarded scale = given.input(which, one_for_each);
  Values values = whole.values();
  for (int64_t at = 0; at < std::ssize(values); ++at)
    values[at] *= scale[is_along_own ? at / own / block * own + at % own : at / block];
  return {(whole.array().astype(given.form.dtype) * scale.array()).reshape(shape), values};
}

class GemmCases : public ProductCases {
 public:
  using ProductCases::ProductCases;

  std::vector<std::string> uses() const override { return {"matmul"}; }

  /// In the uses "scaled" and "blocks", the larger factor is 8-bit integers times a scale: for each
  /// of its own indices, or for each block of 8 along K too.
  Case pose(const Ingredients& given) const override {
    const auto [m, n, k, batch] = kernels::product_sizes(given.sizes);
    const bool a_turned = tmpl_.name[5] == 't';
    const bool b_turned = tmpl_.name[6] == 't';
    const bool is_plain = given.form.use == "matmul";
    const auto [a_array, a] = factor(given, 0, {batch, m, k}, a_turned, !is_plain && m > n);
    const auto [b_array, b] = factor(given, 1, {batch, n, k}, !b_turned, !is_plain && m < n);
    Values expected(batch * m * n);
    for (int64_t at = 0; at < std::ssize(expected); ++at) {
      const int64_t matrix = at / (m * n);
      const int64_t i = at / n % m;
      const int64_t j = at % n;
      for (int64_t p = 0; p < k; ++p) {
        expected[at] += a[matrix * m * k + (a_turned ? p * m + i : i * k + p)] *
                        b[matrix * k * n + (b_turned ? j * k + p : p * n + j)];
      }
    }
    return {{matmul(a_turned ? swap_last_axes(a_array) : a_array,
                    b_turned ? swap_last_axes(b_array) : b_array, given.form.precision)},
            {expected}};
  }

  std::vector<DType> other_dtypes() const override { return many_dtypes; }

  std::vector<std::vector<int64_t>> positional_sets(Random& random) const override {
    constexpr std::array<int64_t, 3> policies{fetch_from_local, fetch_from_global_strided,
                                              fetch_from_global_contiguous};
    std::vector<std::vector<int64_t>> sets;
    for (const int64_t a : policies) {
      for (const int64_t b : policies) {
        const int64_t width = pick<int64_t>(random, {1, 2, 4});
        const int64_t load_x = pick<int64_t>(random, {2, 4, 8, 16});
        sets.push_back({width, 4, 8, 8, draw(random, 1, 3), 4, draw(random, 1, 2), 4, a, b, load_x,
                        32 / load_x});
      }
    }
    sets.push_back({1, 8, 16, 8, 1, 4, 1, 4, 8, 8});
    return sets;
  }
};

const bool has_gemm_cases = register_cases<GemmCases>("gemm");

using Products = Sweep;

/// A product with a long K, split by hand: each variant ends it in one kernel and in two.
TEST_P(Products, SplitsAreRightHoweverTheyEnd) {
  Candidate candidate = make_candidate(tmpl_.name, {GetParam().variant, {}});
  const Parameters small{{"group_m", 4},          {"group_n", 4}, {"item_m", 2},  {"item_n", 8},
                         {"unroll", 2},           {"slab", 4},    {"block_m", 8}, {"block_n", 16},
                         {"block_k", 16},         {"tile_m", 64}, {"tile_n", 64}, {"warpgroups", 1},
                         {"last_group_kib", 1024}};
  for (const auto& [name, value] : small) {
    if (candidate.parameters.contains(name)) candidate.parameters[name] = value;
  }
  const bool has_tensor_cores = uses_tensor_cores(candidate.variant);
  const Form form{tmpl_.name,
                  has_tensor_cores ? float16 : float32,
                  {Placement::shifted, Placement::shifted, Placement::shifted},
                  "matmul",
                  Epilogue::update};
  if (!is_offered(device_info(), form)) GTEST_SKIP() << "the device cannot run this variant";
  for (const size_t sample : {0, 1}) {
    const bool in_one = sample == 0;
    if (in_one && !device_info().groups_share_results) continue;
    const Context context = context_for(sample, form);
    for (const int64_t ways : {2, 3, 17}) {
      candidate.parameters.at("split_k") = ways;
      const auto step = check(context, form, candidate,
                              ProductSizes{9, 35, has_tensor_cores ? 1100 : 290, 2}.named());
      EXPECT_GT(step.value().workspace_bytes, 0);
      EXPECT_EQ(step.value().launches, in_one ? 1 : 2);
    }
    if (!candidate.parameters.contains("split_tail")) continue;

    // Two waves of five tiles, and two tiles left over.
    core::DeviceInfo info = device_info();
    info.compute_units = 5;
    info.groups_share_results = in_one;
    Candidate tailed = candidate;
    for (const auto& [name, value] : Parameters{{"split_k", 0}, {"split_tail", 1}, {"fill", 1}})
      tailed.parameters.at(name) = value;
    const ProductSizes tile = product_tile(tailed);
    const ProductSizes sizes{2 * tile.m - 1, 3 * tile.n - 1, 50 * tile.k + 1, 2};
    const auto step = check(new_context(info), form, tailed, sizes.named());
    EXPECT_EQ(step.value().workspace_bytes, 2 * 2 * tile.m * tile.n * 4);
  }
}

std::vector<Subject> split_products() {
  std::vector<Subject> all = each_variant("gemm");
  // How a split ends does not depend on how the operands lie.
  std::erase_if(all, [](const Subject& s) {
    return s.template_name != "gemm_nt" || s.round > 0 || s.variant == "thin";
  });
  return all;
}

INSTANTIATE_TEST_SUITE_P(Sweep, Products, testing::ValuesIn(split_products()), subject_name);

using ComputedFactors = Sweep;

TEST_P(ComputedFactors, AreRightAndNeverStored) {
  const bool is_of_a = tmpl_.name[5] == 't';
  const size_t samples = compiles_slowly() || is_simulated() ? 1 : 4;
  for (size_t sample = 0; sample < samples; ++sample) {
    Form form = draw_form(sample, samples);
    form.use = (phase_ + sample) % 2 == 0 ? "scaled" : "blocks";
    if (!is_floating(form.dtype)) form.dtype = float32;
    if (!is_offered(device_info(), form)) GTEST_SKIP() << "the device cannot run this variant";
    const Candidate candidate = redraw({GetParam().variant, {}}, form, true);
    for (const auto& [thin, wide, depth] :
         {std::tuple(5, 97, 40), {2, 80, is_simulated() ? 32 : 1024}}) {
      const ProductSizes sizes{is_of_a ? wide : thin, is_of_a ? thin : wide, depth,
                               thin == 2 ? 1 : 2};
      check(context_for(sample, form), form, candidate, sizes.named());
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Sweep, ComputedFactors, testing::ValuesIn(each_variant("gemm")),
                         subject_name);

}  // namespace
}  // namespace tilewright::test
