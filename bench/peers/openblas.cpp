// OpenBLAS, on its own threads and its own copies of the operands.
#include <stdexcept>

#include <cblas.h>
#include <fmt/core.h>

#include "bench/peers/host_memory.hpp"
#include "bench/peers/peers.hpp"
#include "bench/peers/shared_object.hpp"

namespace bench {
namespace {

CBLAS_TRANSPOSE op(bool trans) { return trans ? CblasTrans : CblasNoTrans; }

template <class Real>
auto prepare_with(auto gemm, auto gemv, auto axpy, auto dot) {
  return [=](const BlasProblem& p, const Operands& operands) {
    const auto a = aligned_copy<Real>(operands.inputs[0]);
    const auto b = operands.inputs.size() > 1 ? aligned_copy<Real>(operands.inputs[1]) : nullptr;
    const auto out = aligned_copy<Real>(operands.output);
    return host_job("OpenBLAS", out, operands.output.size(), [=] {
      if (p.routine == BlasRoutine::gemm) {
        for (std::int64_t i = 0; i < p.batch; ++i) {
          gemm(CblasColMajor, op(p.trans_a), op(p.trans_b), p.m, p.n, p.k, 1,
               a.get() + i * p.m * p.k, p.lda(), b.get() + i * p.k * p.n, p.ldb(), 0,
               out.get() + i * p.m * p.n, p.m);
        }
      } else if (p.routine == BlasRoutine::gemv) {
        gemv(CblasColMajor, op(p.trans_a), p.m, p.n, 1, a.get(), p.m, b.get(), 1, 0, out.get(), 1);
      } else if (p.routine == BlasRoutine::axpy) {
        axpy(p.m, alpha, a.get(), 1, out.get(), 1);
      } else {
        *out = dot(p.m, a.get(), 1, b.get(), 1);
      }
    });
  };
}

/// On a processor newer than itself, OpenBLAS falls back on SSE3 and is several times slower.
bool misses_this_processor([[maybe_unused]] std::string_view core) {
#ifdef __x86_64__
  return core == "Prescott" && __builtin_cpu_supports("avx2");
#else
  return false;
#endif
}

}  // namespace

Contender load_openblas(const tw::Context&, const Mode& mode) {
  if (size_of(mode.dtype) == 2) throw std::runtime_error("it has no such mode");
  const SharedObject blas("libopenblas.so.0",
                          std::filesystem::path(TILEWRIGHT_OPENBLAS).parent_path());
  const std::string core = LOAD_FUNCTION(blas, openblas_get_corename)();
  if (misses_this_processor(core)) {
    throw std::runtime_error(
        "it does not know this processor, and would be unfairly slow; "
        "set OPENBLAS_CORETYPE to Haswell, Zen or SkylakeX");
  }
  const std::string details = fmt::format("{} kernels, {} threads ({})", core,
                                          LOAD_FUNCTION(blas, openblas_get_num_threads)(),
                                          LOAD_FUNCTION(blas, openblas_get_config)());
  if (mode.dtype == tw::float32) {
    return {"OpenBLAS", details,
            prepare_with<float>(LOAD_FUNCTION(blas, cblas_sgemm), LOAD_FUNCTION(blas, cblas_sgemv),
                                LOAD_FUNCTION(blas, cblas_saxpy), LOAD_FUNCTION(blas, cblas_sdot))};
  }
  return {"OpenBLAS", details,
          prepare_with<double>(LOAD_FUNCTION(blas, cblas_dgemm), LOAD_FUNCTION(blas, cblas_dgemv),
                               LOAD_FUNCTION(blas, cblas_daxpy), LOAD_FUNCTION(blas, cblas_ddot))};
}

}  // namespace bench
