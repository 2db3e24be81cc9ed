/// The CUDA runtime, for the peers that need it.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include <cuda_runtime_api.h>

#include "bench/harness/job.hpp"
#include "bench/peers/shared_object.hpp"

namespace bench {

/// A library of the CUDA toolkit.
SharedObject load_cuda_library(std::string_view name, int major_version);

class Cuda {
 public:
  using Buffer = std::shared_ptr<void>;

  /// Makes the device of that name the current one.
  explicit Cuda(const std::string& device_name);

  Buffer allocate(std::size_t bytes) const;
  Buffer upload(Bytes bytes) const;
  /// The inputs and then the output, as many times as the operands ask for.
  std::vector<std::vector<Buffer>> upload_copies(const Operands& operands) const;
  /// A job on the default stream, whose call writes `bytes` to `output`.
  Job job(std::string name, const Buffer& output, std::size_t bytes,
          std::function<void()> call) const;
  /// Throws unless the status is success.
  void require(cudaError_t status) const;

 private:
  void copy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind direction) const;
  Blocker enqueue_blocker(std::uint32_t steps) const;

  SharedObject runtime_ = load_cuda_library("cudart", CUDART_VERSION / 1000);
};

}  // namespace bench
