// Scaled dot-product attention, which never stores its scores.
#pragma once

#include "kernel/registry.hpp"

namespace tilewright::kernels {

void add_attention(Registry& registry);

namespace attention {

constexpr const char* template_name = "attention";

/// The template's sizes.
struct AttentionSizes {
  /// Those of all the heads that are one problem. See operation.hpp.
  int64_t queries = 1;
  int64_t keys = 1;
  int64_t depth = 1;
  int64_t value_depth = 1;
  int64_t batch = 1;

  static AttentionSizes of(const Sizes& sizes) {
    return {sizes["queries"], sizes["keys"], sizes["depth"], sizes["value_depth"], sizes["batch"]};
  }
  Sizes named() const {
    return {{"queries", queries},
            {"keys", keys},
            {"depth", depth},
            {"value_depth", value_depth},
            {"batch", batch}};
  }
  /// In the order in which the kernels take them.
  std::vector<int64_t> listed() const { return {queries, keys, depth, value_depth, batch}; }
  /// With no key hidden.
  double multiply_adds() const {
    return static_cast<double>(batch * queries) * static_cast<double>(keys) *
           static_cast<double>(depth + value_depth);
  }
};

// The template's patterns. A step that has a mask is `masked`, whether it is causal or not.
constexpr const char* full_pattern = "full";
constexpr const char* causal_pattern = "causal";
constexpr const char* masked_pattern = "masked";

Exercise make_exercise();

// Each variant is described in the .cl file of its name.
Variant tiled();
Variant decoding();
Variant packed();
Variant streamed();
Variant mma();
Variant wgmma();

}  // namespace attention
}  // namespace tilewright::kernels
