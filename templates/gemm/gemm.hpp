// Matrix products, batched or not, with any elementwise epilogue.
#pragma once

#include "templates/template.hpp"

namespace tilewright::kernels {

/// `transposes` is "nn", "nt", "tn" or "tt", in row-major terms.
Template gemm(const std::string& transposes);

/// For GPUs: see tiled.cl.
Variant tiled_gemm();
/// For CPUs: see packed.cl.
Variant packed_gemm(bool a_transposed);

}  // namespace tilewright::kernels
