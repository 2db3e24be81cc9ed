// Khronos' C++ bindings, and the check that turns their status codes into errors.
#pragma once

#include <string_view>

#include <CL/opencl.hpp>

namespace tilewright::driver {

/// Throws MemoryError or DeviceError, naming the action and the status.
[[noreturn]] void fail(cl_int status, std::string_view action);

inline void check(cl_int status, std::string_view action) {
  if (status != CL_SUCCESS) fail(status, action);
}

/// One property of an OpenCL object.
template <cl_uint property, class Object>
auto query(const Object& object) {
  cl_int status = CL_SUCCESS;
  auto value = object.template getInfo<property>(&status);
  check(status, "querying an OpenCL object");
  return value;
}

}  // namespace tilewright::driver
