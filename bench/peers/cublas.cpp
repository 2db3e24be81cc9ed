// cuBLAS. Products accumulate in float32 or float64, and use TF32 only in the tf32 mode.
#include <memory>
#include <stdexcept>

#include <cublas_v2.h>
#include <fmt/core.h>

#include "bench/harness/rotation.hpp"
#include "bench/peers/cublas_lt.hpp"
#include "bench/peers/peers.hpp"

namespace bench {
namespace {

// The header overloads these two for C++, so the exported ones are picked by their types.
using Gemm = cublasStatus_t (*)(cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int, int,
                                const void*, const void*, cudaDataType, int, const void*,
                                cudaDataType, int, const void*, void*, cudaDataType, int,
                                cublasComputeType_t, cublasGemmAlgo_t);
using BatchedGemm = cublasStatus_t (*)(cublasHandle_t, cublasOperation_t, cublasOperation_t, int,
                                       int, int, const void*, const void*, cudaDataType, int,
                                       long long, const void*, cudaDataType, int, long long,
                                       const void*, void*, cudaDataType, int, long long, int,
                                       cublasComputeType_t, cublasGemmAlgo_t);

std::shared_ptr<cublasContext> make_handle(const SharedObject& blas, const Mode& mode,
                                           const Cuda::Buffer& workspace) {
  cublasHandle_t made = nullptr;
  require(LOAD_FUNCTION(blas, cublasCreate)(&made));
  std::shared_ptr<cublasContext> handle(made, LOAD_FUNCTION(blas, cublasDestroy));
  require(LOAD_FUNCTION(blas, cublasSetWorkspace)(made, workspace.get(), cublas_workspace_bytes));
  if (size_of(mode.dtype) == 2) {
    // Otherwise the parts of a split product may be added in 16 bits.
    require(LOAD_FUNCTION(blas, cublasSetMathMode)(
        made, CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION));
  }
  return handle;
}

CublasTypes types_of(const Mode& mode) {
  if (mode == tf32) return {CUDA_R_32F, CUBLAS_COMPUTE_32F_FAST_TF32, "TF32"};
  if (mode.dtype == tw::float16) return {CUDA_R_16F, CUBLAS_COMPUTE_32F, "float32 accumulation"};
  if (mode.dtype == tw::bfloat16) return {CUDA_R_16BF, CUBLAS_COMPUTE_32F, "float32 accumulation"};
  if (mode.dtype == tw::float64) return {CUDA_R_64F, CUBLAS_COMPUTE_64F, "float64"};
  return {CUDA_R_32F, CUBLAS_COMPUTE_32F, "plain float32"};
}

/// `Real` is the type of the scalars, and in the routines other than gemm, of the elements too.
template <class Real>
auto prepare_with(const Cuda& cuda, const SharedObject& blas, const Mode& mode, auto gemv,
                  auto axpy, auto dot) {
  const auto gemm = LOAD_OVERLOAD(blas, cublasGemmEx, Gemm);
  const auto batched = LOAD_OVERLOAD(blas, cublasGemmStridedBatchedEx, BatchedGemm);
  const CublasTypes types = types_of(mode);
  const Cuda::Buffer workspace = cuda.allocate(cublas_workspace_bytes);
  const CublasLt fusing(types, workspace);
  const auto prepare = [=, handle = make_handle(blas, mode, workspace)](
                           const BlasProblem& p, std::size_t output_bytes,
                           const std::vector<Cuda::Buffer>& buffers) {
    if (p.activation == Activation::relu) {
      return cuda.job("cuBLASLt", buffers.back(), output_bytes,
                      fusing.product_with_relu(p, buffers));
    }
    const auto a = static_pointer_cast<Real>(buffers[0]), b = static_pointer_cast<Real>(buffers[1]);
    const auto out = static_pointer_cast<Real>(buffers.back());
    Job job = cuda.job("cuBLAS", out, output_bytes, [=, keep_alive = workspace] {
      const Real one = 1, zero = 0, factor = alpha;
      const cudaDataType type = types.stored;
      if (p.batch > 1) {
        require(batched(handle.get(), cublas_op(p.trans_a), cublas_op(p.trans_b), p.m, p.n, p.k,
                        &one, a.get(), type, p.lda(), p.m * p.k, b.get(), type, p.ldb(), p.k * p.n,
                        &zero, out.get(), type, p.m, p.m * p.n, p.batch, types.computed,
                        CUBLAS_GEMM_DEFAULT));
      } else if (p.routine == BlasRoutine::gemm) {
        require(gemm(handle.get(), cublas_op(p.trans_a), cublas_op(p.trans_b), p.m, p.n, p.k, &one,
                     a.get(), type, p.lda(), b.get(), type, p.ldb(), &zero, out.get(), type, p.m,
                     types.computed, CUBLAS_GEMM_DEFAULT));
      } else if (p.routine == BlasRoutine::gemv) {
        require(gemv(handle.get(), cublas_op(p.trans_a), p.m, p.n, &one, a.get(), p.m, b.get(), 1,
                     &zero, out.get(), 1));
      } else if (p.routine == BlasRoutine::axpy) {
        require(axpy(handle.get(), p.m, &factor, a.get(), 1, out.get(), 1));
      } else {
        require(dot(handle.get(), p.m, a.get(), 1, b.get(), 1, out.get()));
      }
    });
    // The result of dot stays on the device, as it does with the OpenCL libraries.
    const cublasPointerMode_t pointers =
        p.routine == BlasRoutine::dot ? CUBLAS_POINTER_MODE_DEVICE : CUBLAS_POINTER_MODE_HOST;
    job.take_turn = [=] {
      require(LOAD_FUNCTION(blas, cublasSetPointerMode)(handle.get(), pointers));
    };
    return job;
  };
  return [=](const BlasProblem& p, const Operands& operands) {
    return rotating(cuda.upload_copies(operands),
                    std::bind_front(prepare, p, operands.output.size()));
  };
}

}  // namespace

Contender load_cublas(const tw::Context& context, const Mode& mode) {
  const Cuda cuda(context.device().name());
  const SharedObject blas = load_cuda_library("cublas", CUBLAS_VER_MAJOR);
  int major = 0, minor = 0;
  require(LOAD_FUNCTION(blas, cublasGetProperty)(MAJOR_VERSION, &major));
  require(LOAD_FUNCTION(blas, cublasGetProperty)(MINOR_VERSION, &minor));
  const std::string details = fmt::format("{}.{}, {}, with a workspace of {} MiB", major, minor,
                                          types_of(mode).description, cublas_workspace_bytes >> 20);
  if (mode.dtype == tw::float64) {
    return {
        "cuBLAS", details,
        prepare_with<double>(cuda, blas, mode, LOAD_FUNCTION(blas, cublasDgemv),
                             LOAD_FUNCTION(blas, cublasDaxpy), LOAD_FUNCTION(blas, cublasDdot))};
  }
  return {"cuBLAS", details,
          prepare_with<float>(cuda, blas, mode, LOAD_FUNCTION(blas, cublasSgemv),
                              LOAD_FUNCTION(blas, cublasSaxpy), LOAD_FUNCTION(blas, cublasSdot))};
}

}  // namespace bench
