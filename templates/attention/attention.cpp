#include "templates/attention/attention.hpp"

#include "templates/attention/operation.hpp"
#include "templates/common/source.hpp"

namespace tilewright::kernels {
namespace attention {
namespace {

Variant reference() {
  constexpr int64_t item_columns = 32;
  Variant variant = reference_variant(
      kernel_source("attention/reference.cl"),
      [](const Problem& problem) {
        const AttentionSizes extents = AttentionSizes::of(problem.sizes);
        return extents.batch * extents.queries * ceil_div(extents.value_depth, item_columns);
      },
      [](const Problem& problem) { return AttentionSizes::of(problem.sizes).listed(); });
  variant.macros = [=](const Problem&) { return Parameters{{"COLUMNS", item_columns}}; };
  return variant;
}

Template make_template() {
  return {
      .name = template_name,
      .family = template_name,
      .sizes = {{"queries"}, {"keys"}, {"depth"}, {"value_depth"}, {"batch", true}},
      .variants = {tiled(), decoding(), packed(), streamed(), mma(), wgmma()},
      .reference = reference(),
      .exercise = make_exercise(),
      .multiply_adds = [](const Sizes& sizes) { return AttentionSizes::of(sizes).multiply_adds(); },
      // Decoding from a short cache.
      .steady_up_to = AttentionSizes{8, 1024, 256, 256, 64}.named(),
      .make_core = Attention::described_as,
      .needs_naming = true,
      .needs_floats = true,
  };
}

}  // namespace
}  // namespace attention

void add_attention(Registry& registry) { registry.add(attention::make_template()); }

}  // namespace tilewright::kernels
