/// The kernels of kernels.cl, launched by bare OpenCL calls on Tilewright's queue.
#pragma once

#include <string>

#include "bench/peers/tilewright.hpp"

namespace bench {

struct RawKernel {
  std::string name;
  std::string build_options;
  std::size_t items = 1;
  /// Lowered to a power of two that the device accepts.
  std::size_t group_size = 1;
  /// Whether each launch asks for its event, as `enqueue` does.
  bool gives_event = false;
};

/// The arguments, the first input and the output, are set once: a call is one
/// `clEnqueueNDRangeKernel`.
Job raw_kernel_job(const RawKernel& kernel, const DeviceOperands& operands);

/// On the context's default queue.
Blocker enqueue_blocker(const tw::Context& context, std::uint32_t steps);

}  // namespace bench
