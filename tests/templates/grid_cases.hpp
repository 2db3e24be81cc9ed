// What the cases of the memory-bound families share: a grid of groups over M rows and N columns.
#pragma once

#include <limits>

#include "tests/templates/cases.hpp"

namespace tilewright::test {

/// A size that a template lacks is 1.
struct GridSizes {
  int64_t m;
  int64_t n;
  int64_t batch;

  explicit GridSizes(const Sizes& sizes)
      : m(sizes.value_or("M", 1)), n(sizes["N"]), batch(sizes.value_or("batch", 1)) {}
};

class GridCases : public Cases {
 public:
  using Cases::Cases;

  /// A matrix may have a further axis, which the template sees as more rows or columns.
  std::vector<kernels::SizeInfo> sizes() const override {
    std::vector<kernels::SizeInfo> all = tmpl_.sizes;
    if (has_rows()) all.push_back({"batch", true});
    return all;
  }
  int64_t longest() const override { return std::numeric_limits<int64_t>::max(); }
  std::vector<DType> other_dtypes() const override { return many_dtypes; }

  Sizes tile_of(const Candidate& c) const override {
    return {{"M", value_of(c, "group_m") * value_of(c, "item_m")},
            {"N", value_of(c, "group_n") * value_of(c, "item_n") * value_of(c, "vector_width")}};
  }

  bool is_costly(const Candidate& c) const override {
    if (is_simulated()) return tile_of(c).volume() > 1 << 11;
    return value_of(c, "item_m") * value_of(c, "item_n") > 16;
  }

  bool may_be_refused(const Candidate& c, const Form&) const override {
    return value_of(c, "group_m") * value_of(c, "group_n") > 256;
  }

  std::vector<std::vector<int64_t>> positional_sets(Random&) const override {
    constexpr int64_t strided = fetch_from_global_strided;
    constexpr int64_t contiguous = fetch_from_global_contiguous;
    if (!has_rows()) return {{4, 64, 5, strided}, {2, 32, 7, contiguous}, {1, 128, 256}};
    return {{4, 8, 8, 3, 2, strided}, {2, 4, 8, 2, 3, contiguous}, {1, 16, 8, 32, 4}};
  }

 protected:
  bool has_rows() const { return tmpl_.sizes.size() > 1; }
};

}  // namespace tilewright::test
