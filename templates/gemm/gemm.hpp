// Matrix products, batched or not, with any elementwise epilogue.
#pragma once

#include "kernel/template.hpp"

namespace tilewright::kernels {

/// `transposes` is "nn", "nt", "tn" or "tt", in row-major terms.
Template gemm(const std::string& transposes);

/// For GPUs: see tiled.cl.
Variant tiled_gemm();
/// For CPUs: see packed.cl.
Variant packed_gemm(bool a_transposed);

/// Whether each factor's neighbours in memory lie along K.
struct AlongDepth {
  bool a;
  bool b;
};
/// For NVIDIA's matrix units: see units/mma.cl, units/wgmma.cl and units/tma.cl.
Variant mma_gemm(AlongDepth along_depth);
Variant wgmma_gemm(AlongDepth along_depth);
Variant tma_gemm(AlongDepth along_depth);

}  // namespace tilewright::kernels
