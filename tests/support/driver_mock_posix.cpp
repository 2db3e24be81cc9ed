#include "tests/support/driver_mock.hpp"

#include <dlfcn.h>

namespace tilewright::test {
namespace {

/// A pointer, since the library may call OpenCL while static objects are destroyed.
DriverMock::Answer* current = nullptr;

cl_int answer_for(const char* name) { return current != nullptr ? (*current)(name) : CL_SUCCESS; }

template <auto own>
auto loaders(const char* name) {
  static const auto function = reinterpret_cast<decltype(own)>(dlsym(RTLD_NEXT, name));
  return function;
}

template <auto own, class... Arguments>
cl_int pass_on(const char* name, Arguments... arguments) {
  const cl_int status = answer_for(name);
  return status != CL_SUCCESS ? status : loaders<own>(name)(arguments...);
}

}  // namespace

DriverMock::DriverMock(Answer answer) { current = new Answer(std::move(answer)); }

DriverMock::~DriverMock() {
  delete current;
  current = nullptr;
}

}  // namespace tilewright::test

using tilewright::test::answer_for;
using tilewright::test::loaders;
using tilewright::test::pass_on;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id* devices,
                      const char* options, void (*notify)(cl_program, void*), void* data) {
  return pass_on<clBuildProgram>("clBuildProgram", program, count, devices, options, notify, data);
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t bytes, void* host,
                      cl_int* status) {
  const cl_int answer = answer_for("clCreateBuffer");
  if (answer == CL_SUCCESS)
    return loaders<clCreateBuffer>("clCreateBuffer")(context, flags, bytes, host, status);
  *status = answer;
  return nullptr;
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint rank,
                              const size_t* offset, const size_t* global, const size_t* local,
                              cl_uint count, const cl_event* events, cl_event* event) {
  return pass_on<clEnqueueNDRangeKernel>("clEnqueueNDRangeKernel", queue, kernel, rank, offset,
                                         global, local, count, events, event);
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                            size_t bytes, const void* source, cl_uint count, const cl_event* events,
                            cl_event* event) {
  return pass_on<clEnqueueWriteBuffer>("clEnqueueWriteBuffer", queue, buffer, blocking, offset,
                                       bytes, source, count, events, event);
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
