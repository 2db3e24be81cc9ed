#include "driver/kernel.hpp"

namespace tilewright::driver {

Kernel::Kernel(const cl::Program& program, const std::string& name) : name_(name) {
  cl_int status = CL_SUCCESS;
  kernel_ = cl::Kernel(program, name.c_str(), &status);
  check(status, "making kernel " + name);
  current_.resize(query<CL_KERNEL_NUM_ARGS>(kernel_));
}

}  // namespace tilewright::driver
