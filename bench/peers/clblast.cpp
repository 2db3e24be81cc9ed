// CLBlast's C interface, on Tilewright's queue: the real library's, and the drop-in's.
#include <stdexcept>

#include <clblast_c.h>
#include <fmt/core.h>

#include "bench/peers/peers.hpp"
#include "bench/peers/shared_object.hpp"
#include "bench/peers/tilewright.hpp"

namespace bench {
namespace {

void require(CLBlastStatusCode status) {
  if (status == CLBlastSuccess) return;
  throw std::runtime_error(fmt::format("CLBlast failed with status {}", static_cast<int>(status)));
}

CLBlastTranspose op(bool trans) { return trans ? CLBlastTransposeYes : CLBlastTransposeNo; }

auto prepare_with(const std::string& name, const tw::Context& context, auto gemm, auto batched,
                  auto gemv, auto axpy, auto dot) {
  return [=](const BlasProblem& p, const DeviceOperands& arrays) {
    cl_mem a = arrays.inputs.front().native();
    cl_mem b = arrays.inputs.back().native();
    cl_mem out = arrays.output.native();
    Job job = job_with_output(name, arrays.output);
    job.call = [=, queue = context.queue().native(), keep_alive = arrays]() mutable {
      if (p.batch > 1) {
        require(batched(CLBlastLayoutColMajor, op(p.trans_a), op(p.trans_b), p.m, p.n, p.k, 1, a, 0,
                        p.lda(), p.m * p.k, b, 0, p.ldb(), p.k * p.n, 0, out, 0, p.m, p.m * p.n,
                        p.batch, &queue, nullptr));
      } else if (p.routine == BlasRoutine::gemm) {
        require(gemm(CLBlastLayoutColMajor, op(p.trans_a), op(p.trans_b), p.m, p.n, p.k, 1, a, 0,
                     p.lda(), b, 0, p.ldb(), 0, out, 0, p.m, &queue, nullptr));
      } else if (p.routine == BlasRoutine::gemv) {
        require(gemv(CLBlastLayoutColMajor, op(p.trans_a), p.m, p.n, 1, a, 0, p.m, b, 0, 1, 0, out,
                     0, 1, &queue, nullptr));
      } else if (p.routine == BlasRoutine::axpy) {
        require(axpy(p.m, alpha, a, 0, 1, out, 0, 1, &queue, nullptr));
      } else {
        require(dot(p.m, out, 0, a, 0, 1, b, 0, 1, &queue, nullptr));
      }
    };
    return job;
  };
}

Contender load(const std::string& name, const std::string& details, const SharedObject& blas,
               const tw::Context& context, const Mode& mode) {
  if (!mode.is_blas()) throw std::runtime_error("it is measured in float32 and float64 only");
  if (mode.dtype == tw::float32) {
    return library_on(
        context, name, details,
        prepare_with(name, context, LOAD_FUNCTION(blas, CLBlastSgemm),
                     LOAD_FUNCTION(blas, CLBlastSgemmStridedBatched),
                     LOAD_FUNCTION(blas, CLBlastSgemv), LOAD_FUNCTION(blas, CLBlastSaxpy),
                     LOAD_FUNCTION(blas, CLBlastSdot)));
  }
  return library_on(
      context, name, details,
      prepare_with(name, context, LOAD_FUNCTION(blas, CLBlastDgemm),
                   LOAD_FUNCTION(blas, CLBlastDgemmStridedBatched),
                   LOAD_FUNCTION(blas, CLBlastDgemv), LOAD_FUNCTION(blas, CLBlastDaxpy),
                   LOAD_FUNCTION(blas, CLBlastDdot)));
}

}  // namespace

Contender load_clblast(const tw::Context& context, const Mode& mode) {
  const SharedObject blas("libclblast.so.1",
                          std::filesystem::path(TILEWRIGHT_CLBLAST).parent_path());
  return load("CLBlast", "untuned, with its built-in parameters", blas, context, mode);
}

Contender load_drop_in(const tw::Context& context, const Mode& mode) {
  return load("drop-in", "tilewright through CLBlast's C interface",
              SharedObject("libtilewright_clblast.so"), context, mode);
}

}  // namespace bench
