/// cuBLASLt, which fuses a bias and ReLU into a product.
#pragma once

#include <cublasLt.h>

#include "bench/peers/cuda.hpp"

namespace bench {

/// What cuBLAS and cuBLASLt each get. NVIDIA recommends it for Hopper.
inline constexpr std::size_t cublas_workspace_bytes = 32 << 20;

struct CublasTypes {
  cudaDataType stored;
  cublasComputeType_t computed;
  const char* description;
};

/// Throws unless the status is success.
void require(cublasStatus_t status);
inline cublasOperation_t cublas_op(bool trans) { return trans ? CUBLAS_OP_T : CUBLAS_OP_N; }

class CublasLt {
 public:
  CublasLt(const CublasTypes& types, Cuda::Buffer workspace);

  /// One call of the algorithm that the library's heuristic puts first, which is looked up now. The
  /// buffers are a, b, the bias and the output.
  std::function<void()> product_with_relu(const BlasProblem& problem,
                                          const std::vector<Cuda::Buffer>& buffers) const;

 private:
  SharedObject library_ = load_cuda_library("cublasLt", CUBLAS_VER_MAJOR);
  CublasTypes types_;
  Cuda::Buffer workspace_;
  std::shared_ptr<cublasLtContext> handle_;
};

}  // namespace bench
