// cuBLAS, in its default math mode, which keeps float32 arithmetic.
#include <memory>
#include <stdexcept>

#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <fmt/core.h>

#include "bench/libraries/peers.hpp"
#include "bench/libraries/shared_object.hpp"

namespace bench {
namespace {

SharedObject load(std::string_view library, int major_version) {
  return {fmt::format("lib{}.so.{}", library, major_version),
          std::filesystem::path(TILEWRIGHT_CUBLAS).parent_path()};
}

/// The CUDA runtime, on one device.
class Cuda {
 public:
  explicit Cuda(const std::string& device_name) {
    int count = 0;
    require(LOAD_FUNCTION(runtime_, cudaGetDeviceCount)(&count));
    for (int device = 0; device < count; ++device) {
      cudaDeviceProp properties{};
      require(LOAD_FUNCTION(runtime_, cudaGetDeviceProperties)(&properties, device));
      if (device_name != properties.name) continue;
      require(LOAD_FUNCTION(runtime_, cudaSetDevice)(device));
      return;
    }
    throw std::runtime_error(fmt::format("CUDA has no device named '{}'", device_name));
  }

  template <class Real>
  std::shared_ptr<Real> upload(Bytes bytes) const {
    void* memory = nullptr;
    require(LOAD_FUNCTION(runtime_, cudaMalloc)(&memory, bytes.size()));
    std::shared_ptr<Real> buffer(static_cast<Real*>(memory), LOAD_FUNCTION(runtime_, cudaFree));
    copy(memory, bytes.data(), bytes.size(), cudaMemcpyHostToDevice);
    return buffer;
  }

  void copy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind direction) const {
    require(LOAD_FUNCTION(runtime_, cudaMemcpy)(to, from, bytes, direction));
  }

  void synchronize() const { require(synchronize_()); }

 private:
  void require(cudaError_t status) const {
    if (status == cudaSuccess) return;
    throw std::runtime_error(LOAD_FUNCTION(runtime_, cudaGetErrorString)(status));
  }

  SharedObject runtime_ = load("cudart", CUDART_VERSION / 1000);
  decltype(&cudaDeviceSynchronize) synchronize_ = LOAD_FUNCTION(runtime_, cudaDeviceSynchronize);
};

void require(cublasStatus_t status) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  throw std::runtime_error(fmt::format("cuBLAS failed with status {}", static_cast<int>(status)));
}

std::shared_ptr<cublasContext> make_handle(const SharedObject& blas) {
  cublasHandle_t handle = nullptr;
  require(LOAD_FUNCTION(blas, cublasCreate)(&handle));
  return {handle, LOAD_FUNCTION(blas, cublasDestroy)};
}

cublasOperation_t op(bool trans) { return trans ? CUBLAS_OP_T : CUBLAS_OP_N; }

template <class Real>
auto prepare_with(const Cuda& cuda, const SharedObject& blas, auto gemm, auto gemv, auto axpy,
                  auto dot) {
  return [=, handle = make_handle(blas)](const Problem& p, const Operands& operands) {
    const auto a = cuda.upload<Real>(operands.inputs[0]);
    const auto b = operands.inputs.size() > 1 ? cuda.upload<Real>(operands.inputs[1]) : nullptr;
    const auto out = cuda.upload<Real>(operands.output);
    const std::size_t out_bytes = operands.output.size();
    const auto call = [=] {
      const Real one = 1, zero = 0, factor = alpha;
      if (p.routine == Routine::gemm) {
        require(gemm(handle.get(), op(p.trans_a), op(p.trans_b), p.m, p.n, p.k, &one, a.get(),
                     p.lda(), b.get(), p.ldb(), &zero, out.get(), p.m));
      } else if (p.routine == Routine::gemv) {
        require(gemv(handle.get(), op(p.trans_a), p.m, p.n, &one, a.get(), p.m, b.get(), 1, &zero,
                     out.get(), 1));
      } else if (p.routine == Routine::axpy) {
        require(axpy(handle.get(), p.m, &factor, a.get(), 1, out.get(), 1));
      } else {
        require(dot(handle.get(), p.m, a.get(), 1, b.get(), 1, out.get()));
      }
    };
    // The result of dot stays on the device, as it does with the OpenCL libraries.
    const cublasPointerMode_t mode =
        p.routine == Routine::dot ? CUBLAS_POINTER_MODE_DEVICE : CUBLAS_POINTER_MODE_HOST;
    return Job{
        .name = "cuBLAS",
        .call = call,
        .wait = [=] { cuda.synchronize(); },
        .read = [=](void* host) { cuda.copy(host, out.get(), out_bytes, cudaMemcpyDeviceToHost); },
        .take_turn =
            [=] { require(LOAD_FUNCTION(blas, cublasSetPointerMode)(handle.get(), mode)); }};
  };
}

}  // namespace

Library load_cublas(const tilewright::Context& context, tilewright::DType dtype) {
  const Cuda cuda(context.device().name());
  const SharedObject blas = load("cublas", CUBLAS_VER_MAJOR);
  int major = 0, minor = 0;
  require(LOAD_FUNCTION(blas, cublasGetProperty)(MAJOR_VERSION, &major));
  require(LOAD_FUNCTION(blas, cublasGetProperty)(MINOR_VERSION, &minor));
  const std::string details = fmt::format("{}.{}, default math mode", major, minor);
  if (dtype == tilewright::float32) {
    return {"cuBLAS", details,
            prepare_with<float>(cuda, blas, LOAD_FUNCTION(blas, cublasSgemm),
                                LOAD_FUNCTION(blas, cublasSgemv), LOAD_FUNCTION(blas, cublasSaxpy),
                                LOAD_FUNCTION(blas, cublasSdot))};
  }
  return {"cuBLAS", details,
          prepare_with<double>(cuda, blas, LOAD_FUNCTION(blas, cublasDgemm),
                               LOAD_FUNCTION(blas, cublasDgemv), LOAD_FUNCTION(blas, cublasDaxpy),
                               LOAD_FUNCTION(blas, cublasDdot))};
}

}  // namespace bench
