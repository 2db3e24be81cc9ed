// Matrix products: the sweep's cases, computed on the host too, and sums that are split by hand.
#include "templates/gemm/sizes.hpp"
#include "tests/templates/sweep.hpp"

namespace tilewright::test {
namespace {

using kernels::ProductSizes;

bool uses_tensor_cores(const std::string& variant) { return variant.ends_with("ma"); }

ProductSizes product_tile(const Candidate& c) {
  if (c.parameters.empty()) return {32, 32, 8};
  if (c.parameters.contains("left")) return {value_of(c, "left"), value_of(c, "right"), 32};
  if (c.parameters.contains("tile_m")) return {value_of(c, "tile_m"), value_of(c, "tile_n"), 32};
  return {value_of(c, "group_m") * value_of(c, "item_m"),
          value_of(c, "group_n") * value_of(c, "item_n"), value_of(c, "slab")};
}

int64_t items_of(const Candidate& c) { return value_of(c, "group_m") * value_of(c, "group_n"); }

class GemmCases : public Cases {
 public:
  using Cases::Cases;

  std::vector<std::string> uses() const override { return {"matmul"}; }

  Case pose(const Ingredients& given) const override {
    const auto [m, n, k, batch] = kernels::product_sizes(given.sizes);
    const bool a_turned = tmpl_.name[5] == 't';
    const bool b_turned = tmpl_.name[6] == 't';
    const Guarded a = given.input(0, batched(batch, a_turned ? Shape{k, m} : Shape{m, k}));
    const Guarded b = given.input(1, batched(batch, b_turned ? Shape{n, k} : Shape{k, n}));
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
    return {{matmul(a_turned ? swap_last_axes(a.array()) : a.array(),
                    b_turned ? swap_last_axes(b.array()) : b.array(), given.form.precision)},
            {expected}};
  }

  int64_t longest() const override { return 4096; }

  size_t samples(const std::string& variant) const override {
    return uses_tensor_cores(variant) ? 12 : compiles_slowly() ? 2 : Cases::samples(variant);
  }

  void draw_arithmetic(Form& form, const std::string& variant, size_t sample,
                       Random& random) const override {
    if (!uses_tensor_cores(variant)) {
      Cases::draw_arithmetic(form, variant, sample, random);
      return;
    }
    constexpr std::array dtypes{float16, float32, bfloat16, float32, float64};
    form.dtype = dtypes[sample % (variant == "mma" ? 5 : 4)];
    if (form.dtype == float32)
      form.precision = random() % 2 == 0 || variant == "tma" ? Precision::tf32 : Precision::tf32x3;
  }

  std::vector<DType> other_dtypes() const override { return many_dtypes; }

  Sizes tile_of(const Candidate& c) const override { return product_tile(c).named(); }

  int64_t favored_multiple(const std::string& variant) const override {
    return uses_tensor_cores(variant) ? 8 : 0;
  }

  bool is_costly(const Candidate& c) const override {
    const ProductSizes tile = product_tile(c);
    if (is_simulated()) return tile.m * tile.n * tile.k > 1 << 14;
    const int64_t unrolled = value_of(c, "item_m") * value_of(c, "item_n") * value_of(c, "unroll");
    const bool stages_much = tile.k > 1 && (tile.m + tile.n) * tile.k > 6 * items_of(c);
    return unrolled > 256 || stages_much;
  }

  bool may_be_refused(const Candidate& c, const Form&) const override { return items_of(c) > 256; }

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
  std::erase_if(all, [](const Subject& s) { return s.template_name != "gemm_nt" || s.round > 0; });
  return all;
}

INSTANTIATE_TEST_SUITE_P(Sweep, Products, testing::ValuesIn(split_products()), subject_name);

}  // namespace
}  // namespace tilewright::test
