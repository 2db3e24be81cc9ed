#include "templates/conv/conv.hpp"

#include "templates/common/source.hpp"
#include "templates/conv/operation.hpp"
#include "templates/gemm/gemm.hpp"

namespace tilewright::kernels {
namespace {

Variant with_windows(Variant variant) {
  variant.source.insert(0, kernel_source("conv/windows.cl"));
  variant.reads_memory = true;
  return variant;
}

Template conv(bool has_channels_last) {
  const AlongDepth along_depth{true, has_channels_last};
  std::vector<Variant> variants{tiled_gemm(), packed_gemm(false, has_channels_last),
                                mma_gemm(along_depth), wgmma_gemm(along_depth)};
  if (has_channels_last) variants.push_back(tma_gemm(along_depth));
  for (Variant& variant : variants) variant = with_windows(std::move(variant));
  return {
      .name = conv_name(has_channels_last),
      .family = "conv",
      .sizes = {{"M"}, {"N"}, {"K"}, {"batch", true}},
      .variants = std::move(variants),
      .reference = with_windows(product_reference()),
      .exercise = conv_exercise(has_channels_last),
      .multiply_adds = &Sizes::volume,
      .has_precision = true,
      .make_core = Convolution::described_as,
      .needs_naming = true,
      .needs_floats = true,
  };
}

}  // namespace

void add_conv(Registry& registry) {
  registry.add(conv(false));
  registry.add(conv(true));
}

}  // namespace tilewright::kernels
