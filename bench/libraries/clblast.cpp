// CLBlast, on Tilewright's queue.
#include <stdexcept>

#include <clblast_c.h>
#include <fmt/core.h>

#include "bench/libraries/peers.hpp"
#include "bench/libraries/shared_object.hpp"
#include "bench/libraries/tilewright.hpp"

namespace bench {
namespace {

void require(CLBlastStatusCode status) {
  if (status == CLBlastSuccess) return;
  throw std::runtime_error(fmt::format("CLBlast failed with status {}", static_cast<int>(status)));
}

CLBlastTranspose op(bool trans) { return trans ? CLBlastTransposeYes : CLBlastTransposeNo; }

auto prepare_with(const tw::Context& context, auto gemm, auto gemv, auto axpy, auto dot) {
  return [=](const Problem& p, const Operands& operands) {
    const DeviceOperands arrays = upload(context, operands);
    cl_mem a = arrays.inputs.front().native();
    cl_mem b = arrays.inputs.back().native();
    cl_mem out = arrays.output.native();
    Job job = job_with_output("CLBlast", arrays.output);
    job.call = [=, queue = context.queue().native(), keep_alive = arrays]() mutable {
      if (p.routine == Routine::gemm) {
        require(gemm(CLBlastLayoutColMajor, op(p.trans_a), op(p.trans_b), p.m, p.n, p.k, 1, a, 0,
                     p.lda(), b, 0, p.ldb(), 0, out, 0, p.m, &queue, nullptr));
      } else if (p.routine == Routine::gemv) {
        require(gemv(CLBlastLayoutColMajor, op(p.trans_a), p.m, p.n, 1, a, 0, p.m, b, 0, 1, 0, out,
                     0, 1, &queue, nullptr));
      } else if (p.routine == Routine::axpy) {
        require(axpy(p.m, alpha, a, 0, 1, out, 0, 1, &queue, nullptr));
      } else {
        require(dot(p.m, out, 0, a, 0, 1, b, 0, 1, &queue, nullptr));
      }
    };
    return job;
  };
}

}  // namespace

Library load_clblast(const tw::Context& context, tw::DType dtype) {
  const SharedObject blas("libclblast.so.1",
                          std::filesystem::path(TILEWRIGHT_CLBLAST).parent_path());
  const std::string details = "with its built-in parameters";
  if (dtype == tw::float32) {
    return {
        "CLBlast", details,
        prepare_with(context, LOAD_FUNCTION(blas, CLBlastSgemm), LOAD_FUNCTION(blas, CLBlastSgemv),
                     LOAD_FUNCTION(blas, CLBlastSaxpy), LOAD_FUNCTION(blas, CLBlastSdot))};
  }
  return {
      "CLBlast", details,
      prepare_with(context, LOAD_FUNCTION(blas, CLBlastDgemm), LOAD_FUNCTION(blas, CLBlastDgemv),
                   LOAD_FUNCTION(blas, CLBlastDaxpy), LOAD_FUNCTION(blas, CLBlastDdot))};
}

}  // namespace bench
