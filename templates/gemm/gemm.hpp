// Matrix products, batched or not, with any elementwise epilogue.
#pragma once

#include "kernel/registry.hpp"
#include "templates/gemm/sizes.hpp"

namespace tilewright::kernels {

void add_gemm(Registry& registry);

/// For GPUs: see tiled.cl.
Variant tiled_gemm();
/// For CPUs: see packed.cl. With `loads_a`, A is a loaded factor in every step.
Variant packed_gemm(bool a_transposed, bool loads_a = false);
/// See reference.cl.
Variant product_reference();

/// Whether each factor's neighbours in memory lie along K.
struct AlongDepth {
  bool a;
  bool b;
};
/// "gemm_nn", "gemm_nt", "gemm_tn" or "gemm_tt", in row-major terms.
std::string gemm_name(AlongDepth along_depth);

/// For NVIDIA's matrix units: see units/mma.cl, units/wgmma.cl and units/tma.cl.
Variant mma_gemm(AlongDepth along_depth);
Variant wgmma_gemm(AlongDepth along_depth);
Variant tma_gemm(AlongDepth along_depth);
/// For `gemm_nt` alone: see units/thin.cl.
Variant thin_gemm();

}  // namespace tilewright::kernels
