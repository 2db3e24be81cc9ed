#include "bench/peers/cuda.hpp"

#include <array>
#include <stdexcept>

#include <cuda.h>
#include <fmt/core.h>

namespace bench {
namespace {

/// `block` of kernels.cl. The driver compiles it, so the build needs no nvcc.
constexpr const char* blocker_ptx = R"(
.version 6.4
.target sm_60
.address_size 64
.visible .entry block(.param .u64 unused_parameter, .param .u32 steps_parameter) {
  .reg .pred done, zero;
  .reg .b32 steps, x, shifted;
  .reg .b64 unused;
  ld.param.u64 unused, [unused_parameter];
  ld.param.u32 steps, [steps_parameter];
  or.b32 x, steps, 1;
STEP:
  setp.eq.u32 done, steps, 0;
  @done bra END;
  shr.u32 shifted, x, 7;
  xor.b32 x, x, shifted;
  mul.lo.u32 x, x, 40503;
  sub.u32 steps, steps, 1;
  bra STEP;
END:
  setp.eq.u32 zero, x, 0;
  @zero st.u32 [unused], x;
  ret;
}
)";

void require_of_driver(CUresult status) {
  if (status == CUDA_SUCCESS) return;
  throw std::runtime_error(
      fmt::format("CUDA's driver failed with status {}", static_cast<int>(status)));
}

/// In the context that the runtime has made current.
void launch_blocker(std::uint32_t steps) {
  static const SharedObject driver("libcuda.so.1");
  static CUfunction kernel = [] {
    CUmodule loaded = nullptr;
    CUfunction function = nullptr;
    require_of_driver(LOAD_FUNCTION(driver, cuModuleLoadData)(&loaded, blocker_ptx));
    require_of_driver(LOAD_FUNCTION(driver, cuModuleGetFunction)(&function, loaded, "block"));
    return function;
  }();
  void* unused = nullptr;
  std::array<void*, 2> arguments{&unused, &steps};
  require_of_driver(LOAD_FUNCTION(driver, cuLaunchKernel)(kernel, 1, 1, 1, 1, 1, 1, 0, nullptr,
                                                          arguments.data(), nullptr));
}

}  // namespace

SharedObject load_cuda_library(std::string_view name, int major_version) {
  return SharedObject(fmt::format("lib{}.so.{}", name, major_version),
                      std::filesystem::path(TILEWRIGHT_CUBLAS).parent_path());
}

Cuda::Cuda(const std::string& device_name) {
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

Cuda::Buffer Cuda::allocate(std::size_t bytes) const {
  void* memory = nullptr;
  require(LOAD_FUNCTION(runtime_, cudaMalloc)(&memory, bytes));
  return {memory, LOAD_FUNCTION(runtime_, cudaFree)};
}

Cuda::Buffer Cuda::upload(Bytes bytes) const {
  Buffer buffer = allocate(bytes.size());
  copy(buffer.get(), bytes.data(), bytes.size(), cudaMemcpyHostToDevice);
  return buffer;
}

std::vector<std::vector<Cuda::Buffer>> Cuda::upload_copies(const Operands& operands) const {
  constexpr std::size_t alignment = 1024;
  std::vector<Bytes> arrays = operands.inputs;
  arrays.push_back(operands.output);
  std::vector<std::vector<Buffer>> copies(operands.copies);
  for (Bytes bytes : arrays) {
    const std::size_t pitch = (bytes.size() + alignment - 1) / alignment * alignment;
    const Buffer all = allocate(pitch * copies.size());
    copy(all.get(), bytes.data(), bytes.size(), cudaMemcpyHostToDevice);
    for (std::size_t i = 0; i < copies.size(); ++i) {
      void* start = static_cast<std::byte*>(all.get()) + i * pitch;
      if (i > 0) copy(start, all.get(), bytes.size(), cudaMemcpyDeviceToDevice);
      copies[i].emplace_back(all, start);
    }
  }
  return copies;
}

Blocker Cuda::enqueue_blocker(std::uint32_t steps) const {
  cudaEvent_t made = nullptr;
  require(LOAD_FUNCTION(runtime_, cudaEventCreateWithFlags)(&made, cudaEventDisableTiming));
  const std::shared_ptr<CUevent_st> event(made, LOAD_FUNCTION(runtime_, cudaEventDestroy));
  launch_blocker(steps);
  require(LOAD_FUNCTION(runtime_, cudaEventRecord)(made, nullptr));
  const auto query = LOAD_FUNCTION(runtime_, cudaEventQuery);
  const auto synchronize = LOAD_FUNCTION(runtime_, cudaEventSynchronize);
  return {[event, query] { return query(event.get()) == cudaErrorNotReady; },
          [*this, event, synchronize] { require(synchronize(event.get())); }};
}

Job Cuda::job(std::string name, const Buffer& output, std::size_t bytes,
              std::function<void()> call) const {
  const auto synchronize = LOAD_FUNCTION(runtime_, cudaDeviceSynchronize);
  return {.name = std::move(name),
          .call = std::move(call),
          .wait = [*this, synchronize] { require(synchronize()); },
          .read = [*this, output,
                   bytes](void* host) { copy(host, output.get(), bytes, cudaMemcpyDeviceToHost); },
          .block = [*this](std::uint32_t steps) { return enqueue_blocker(steps); }};
}

void Cuda::require(cudaError_t status) const {
  if (status == cudaSuccess) return;
  throw std::runtime_error(LOAD_FUNCTION(runtime_, cudaGetErrorString)(status));
}

void Cuda::copy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind direction) const {
  require(LOAD_FUNCTION(runtime_, cudaMemcpy)(to, from, bytes, direction));
}

}  // namespace bench
