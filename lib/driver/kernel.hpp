// A compiled kernel.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "driver/buffer.hpp"
#include "driver/opencl.hpp"

namespace tilewright::driver {

/// Remembers its arguments, since setting one costs a call into the driver and most stay the same
/// from launch to launch. Not safe from two threads.
class Kernel {
 public:
  Kernel(const cl::Program& program, const std::string& name);

  /// A null buffer is a null pointer.
  void set_buffer(cl_uint index, const Buffer* buffer) {
    cl_mem memory = buffer != nullptr ? buffer->memory : nullptr;
    set(index, buffer != nullptr ? buffer->serial : 0, sizeof(cl_mem), &memory);
  }
  /// The low `bytes` of `bits`.
  void set_value(cl_uint index, uint64_t bits, size_t bytes) { set(index, bits, bytes, &bits); }
  void set_local(cl_uint index, size_t bytes) { set(index, bytes, bytes, nullptr); }

  cl_kernel native() const { return kernel_(); }
  const std::string& name() const { return name_; }

 private:
  void set(cl_uint index, uint64_t identity, size_t bytes, const void* value) {
    if (current_[index] == identity) return;
    check(clSetKernelArg(kernel_(), index, bytes, value), "setting a kernel's argument");
    current_[index] = identity;
  }

  cl::Kernel kernel_;
  std::string name_;
  std::vector<std::optional<uint64_t>> current_;
};

}  // namespace tilewright::driver
