// What the cases of the templates that run on gemm's kernels share.
#pragma once

#include "templates/gemm/sizes.hpp"
#include "tests/templates/cases.hpp"

namespace tilewright::test {

inline bool uses_tensor_cores(const std::string& variant) {
  return variant.ends_with("ma") || variant == "thin";
}

inline kernels::ProductSizes product_tile(const Candidate& c) {
  if (c.parameters.empty()) return {32, 32, 8};
  if (c.parameters.contains("left")) return {value_of(c, "left"), value_of(c, "right"), 32};
  if (c.parameters.contains("tile_m")) return {value_of(c, "tile_m"), value_of(c, "tile_n"), 32};
  return {value_of(c, "group_m") * value_of(c, "item_m"),
          value_of(c, "group_n") * value_of(c, "item_n"), value_of(c, "slab")};
}

inline int64_t items_of(const Candidate& c) {
  return value_of(c, "group_m") * value_of(c, "group_n");
}

class ProductCases : public Cases {
 public:
  using Cases::Cases;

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
    form.dtype = dtypes[(variant == "thin" ? 2 * sample : sample) % (variant == "mma" ? 5 : 4)];
    if (form.dtype == float32)
      form.precision = random() % 2 == 0 || variant == "tma" ? Precision::tf32 : Precision::tf32x3;
  }

  Sizes tile_of(const Candidate& c) const override { return product_tile(c).named(); }

  int64_t favored_multiple(const std::string& variant) const override {
    return variant == "thin" ? 16 : uses_tensor_cores(variant) ? 8 : 0;
  }

  bool is_costly(const Candidate& c) const override {
    const kernels::ProductSizes tile = product_tile(c);
    if (is_simulated()) return tile.m * tile.n * tile.k > 1 << 14;
    const int64_t unrolled = value_of(c, "item_m") * value_of(c, "item_n") * value_of(c, "unroll");
    const bool stages_much = tile.k > 1 && (tile.m + tile.n) * tile.k > 6 * items_of(c);
    return unrolled > 256 || stages_much;
  }

  bool may_be_refused(const Candidate& c, const Form&) const override { return items_of(c) > 256; }
};

}  // namespace tilewright::test
