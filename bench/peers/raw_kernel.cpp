#include "bench/peers/raw_kernel.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <memory>
#include <stdexcept>

#include <CL/cl.h>
#include <fmt/core.h>

#include "bench/embedded.h"

namespace bench {
namespace {

void require(cl_int status, const char* call) {
  if (status == CL_SUCCESS) return;
  throw std::runtime_error(fmt::format("{} failed with OpenCL status {}", call, status));
}

std::shared_ptr<_cl_kernel> compile(const RawKernel& kernel, const tw::Context& context) {
  const char* source = embedded::kernels_cl;
  cl_device_id device = context.device().native();
  cl_int status = CL_SUCCESS;
  const std::shared_ptr<_cl_program> program(
      clCreateProgramWithSource(context.native(), 1, &source, nullptr, &status), clReleaseProgram);
  require(status, "clCreateProgramWithSource");
  require(clBuildProgram(program.get(), 1, &device, kernel.build_options.c_str(), nullptr, nullptr),
          "clBuildProgram");
  cl_kernel compiled = clCreateKernel(program.get(), kernel.name.c_str(), &status);
  require(status, "clCreateKernel");
  return {compiled, clReleaseKernel};
}

std::size_t largest_group(cl_kernel kernel, const tw::Device& device) {
  std::size_t limit = 1;
  require(clGetKernelWorkGroupInfo(kernel, device.native(), CL_KERNEL_WORK_GROUP_SIZE, sizeof limit,
                                   &limit, nullptr),
          "clGetKernelWorkGroupInfo");
  return std::bit_floor(limit);
}

void set_argument(cl_kernel kernel, cl_uint index, const tw::Array& array) {
  cl_mem buffer = array.native();
  require(clSetKernelArg(kernel, index, sizeof(cl_mem), &buffer), "clSetKernelArg");
}

/// Made once for each context, and never released.
cl_kernel blocker_kernel(const tw::Context& context) {
  static auto& kernels = *new std::map<cl_context, std::shared_ptr<_cl_kernel>>;
  std::shared_ptr<_cl_kernel>& kernel = kernels[context.native()];
  if (kernel) return kernel.get();
  cl_int status = CL_SUCCESS;
  cl_mem unused =
      clCreateBuffer(context.native(), CL_MEM_READ_WRITE, sizeof(cl_uint), nullptr, &status);
  require(status, "clCreateBuffer");
  kernel = compile({"block", ""}, context);
  require(clSetKernelArg(kernel.get(), 0, sizeof(cl_mem), &unused), "clSetKernelArg");
  return kernel.get();
}

}  // namespace

Blocker enqueue_blocker(const tw::Context& context, std::uint32_t steps) {
  cl_command_queue queue = context.queue().native();
  cl_kernel kernel = blocker_kernel(context);
  require(clSetKernelArg(kernel, 1, sizeof steps, &steps), "clSetKernelArg");
  const std::size_t one = 1;
  cl_event made = nullptr;
  require(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &one, &one, 0, nullptr, &made),
          "clEnqueueNDRangeKernel");
  const std::shared_ptr<_cl_event> event(made, clReleaseEvent);
  require(clFlush(queue), "clFlush");
  const auto is_running = [event] {
    cl_int status = CL_COMPLETE;
    require(clGetEventInfo(event.get(), CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status,
                           nullptr),
            "clGetEventInfo");
    return status > CL_COMPLETE;
  };
  return {is_running, [event, made] { require(clWaitForEvents(1, &made), "clWaitForEvents"); }};
}

Job raw_kernel_job(const RawKernel& kernel, const DeviceOperands& operands) {
  const tw::Context& context = operands.output.context();
  const std::shared_ptr<_cl_kernel> compiled = compile(kernel, context);
  set_argument(compiled.get(), 0, operands.inputs[0]);
  set_argument(compiled.get(), 1, operands.output);
  const std::size_t group =
      std::min(kernel.group_size, largest_group(compiled.get(), context.device()));

  Job job = job_with_output(kernel.name, operands.output);
  job.call = [compiled, group, kernel, queue = context.queue().native(), keep_alive = operands] {
    cl_event event = nullptr;
    require(clEnqueueNDRangeKernel(queue, compiled.get(), 1, nullptr, &kernel.items, &group, 0,
                                   nullptr, kernel.gives_event ? &event : nullptr),
            "clEnqueueNDRangeKernel");
    if (event != nullptr) clReleaseEvent(event);
  };
  return job;
}

}  // namespace bench
