// Checking that a kernel has the parameters that its arguments are meant for.
#pragma once

#include <string>
#include <vector>

#include "core/kernel_form.hpp"
#include "driver/opencl.hpp"

namespace tilewright::driver {

/// The program must have been compiled from source, with `-cl-kernel-arg-info`. Throws ValueError.
void check_form(const cl::Program& program, const core::KernelForm& form);

}  // namespace tilewright::driver
