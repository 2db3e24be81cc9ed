#include "bench/peers/cublas_lt.hpp"

#include <stdexcept>

#include <fmt/core.h>

namespace bench {
namespace {

template <class Object, class... Parameters>
std::shared_ptr<Object> make(cublasStatus_t (*create)(Object**, Parameters...), auto destroy,
                             std::type_identity_t<Parameters>... arguments) {
  Object* made = nullptr;
  require(create(&made, arguments...));
  return {made, destroy};
}

}  // namespace

void require(cublasStatus_t status) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  throw std::runtime_error(fmt::format("cuBLAS failed with status {}", static_cast<int>(status)));
}

CublasLt::CublasLt(const CublasTypes& types, Cuda::Buffer workspace)
    : types_(types),
      workspace_(std::move(workspace)),
      handle_(make(LOAD_FUNCTION(library_, cublasLtCreate),
                   LOAD_FUNCTION(library_, cublasLtDestroy))) {}

std::function<void()> CublasLt::product_with_relu(const BlasProblem& p,
                                                  const std::vector<Cuda::Buffer>& buffers) const {
  const bool doubles = types_.stored == CUDA_R_64F;
  const auto product = make(LOAD_FUNCTION(library_, cublasLtMatmulDescCreate),
                            LOAD_FUNCTION(library_, cublasLtMatmulDescDestroy), types_.computed,
                            doubles ? CUDA_R_64F : CUDA_R_32F);
  const auto describe = [&](cublasLtMatmulDescAttributes_t attribute, auto value) {
    require(LOAD_FUNCTION(library_, cublasLtMatmulDescSetAttribute)(product.get(), attribute,
                                                                    &value, sizeof value));
  };
  describe(CUBLASLT_MATMUL_DESC_TRANSA, cublas_op(p.trans_a));
  describe(CUBLASLT_MATMUL_DESC_TRANSB, cublas_op(p.trans_b));
  describe(CUBLASLT_MATMUL_DESC_EPILOGUE, CUBLASLT_EPILOGUE_RELU_BIAS);
  describe(CUBLASLT_MATMUL_DESC_BIAS_POINTER, buffers.at(2).get());

  const auto layout = [&](bool transposed, std::int64_t rows, std::int64_t columns) {
    if (transposed) std::swap(rows, columns);
    return make(LOAD_FUNCTION(library_, cublasLtMatrixLayoutCreate),
                LOAD_FUNCTION(library_, cublasLtMatrixLayoutDestroy), types_.stored, rows, columns,
                rows);
  };
  const auto a = layout(p.trans_a, p.m, p.k), b = layout(p.trans_b, p.k, p.n);
  const auto out = layout(false, p.m, p.n);

  const auto preference = make(LOAD_FUNCTION(library_, cublasLtMatmulPreferenceCreate),
                               LOAD_FUNCTION(library_, cublasLtMatmulPreferenceDestroy));
  const auto prefer = [&](cublasLtMatmulPreferenceAttributes_t attribute, auto value) {
    require(LOAD_FUNCTION(library_, cublasLtMatmulPreferenceSetAttribute)(
        preference.get(), attribute, &value, sizeof value));
  };
  prefer(CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, std::uint64_t{cublas_workspace_bytes});
  if (types_.stored == CUDA_R_16F || types_.stored == CUDA_R_16BF) {
    // Otherwise the parts of a split product may be added in 16 bits.
    prefer(CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK, CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE);
  }
  cublasLtMatmulHeuristicResult_t best{};
  int found = 0;
  require(LOAD_FUNCTION(library_, cublasLtMatmulAlgoGetHeuristic)(
      handle_.get(), product.get(), a.get(), b.get(), out.get(), out.get(), preference.get(), 1,
      &best, &found));
  if (found == 0) throw std::runtime_error("cuBLASLt has no algorithm for it");

  return [=, *this, multiply = LOAD_FUNCTION(library_, cublasLtMatmul)] {
    const auto call = [&](auto one, auto zero) {
      void* result = buffers[3].get();
      require(multiply(handle_.get(), product.get(), &one, buffers[0].get(), a.get(),
                       buffers[1].get(), b.get(), &zero, result, out.get(), result, out.get(),
                       &best.algo, workspace_.get(), cublas_workspace_bytes, nullptr));
    };
    doubles ? call(1.0, 0.0) : call(1.0F, 0.0F);
  };
}

}  // namespace bench
