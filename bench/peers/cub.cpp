// CUB's scan, with its workspace allocated beforehand. The module's own copy of the CUDA runtime
// works on the same context as the shared one, and so on the same buffers.
#include <stdexcept>

#include <fmt/core.h>

#include "bench/peers/cub_module.hpp"
#include "bench/peers/cuda.hpp"
#include "bench/peers/peers.hpp"

namespace bench {
namespace {

auto load_scan() try {
  return LOAD_FUNCTION(SharedObject("libtilewright_bench_cub.so"), cub_inclusive_sum);
} catch (const std::runtime_error& error) {
  throw std::runtime_error(fmt::format("{}; build with -DTILEWRIGHT_BENCH_CUB=ON", error.what()));
}

}  // namespace

Contender load_cub(const tw::Context& context, const Mode&) {
  const auto scan = load_scan();
  const Cuda cuda(context.device().name());
  const auto prepare = [=](const BlasProblem&, const Operands& operands) {
    const Cuda::Buffer in = cuda.upload(operands.inputs[0]), out = cuda.upload(operands.output);
    const int count = static_cast<int>(operands.output.size() / size_of(operands.dtype));
    const bool floats = operands.dtype == tw::float32;
    std::size_t bytes = 0;
    cuda.require(scan(nullptr, &bytes, in.get(), out.get(), count, floats));
    const Cuda::Buffer workspace = cuda.allocate(bytes);
    return cuda.job("CUB", out, operands.output.size(), [=]() mutable {
      cuda.require(scan(workspace.get(), &bytes, in.get(), out.get(), count, floats));
    });
  };
  return {"CUB", "DeviceScan::InclusiveSum", prepare};
}

}  // namespace bench
