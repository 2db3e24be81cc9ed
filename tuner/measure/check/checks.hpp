// The checks that a worker runs on the device. Each returns one line for each fault that it finds.
#pragma once

#include <span>
#include <string>
#include <vector>

#include <tilewright/context.hpp>

#include "tuner/measure/request.hpp"

namespace tilewright::tuner::device_check {

using Texts = std::vector<std::string>;

/// The operations with these names, all in one kernel of this vector width.
Texts check_operators(const Context& context, DType dtype, int64_t width, const Texts& names);

/// The names that `check_reduction` knows.
Texts reduction_names();
/// Of a vector if M is 1; else along an axis of a matrix.
Texts check_reduction(const Context& context, DType dtype, const std::string& name,
                      const Sizes& sizes, int64_t axis);

/// The template's exercise, with the parameters that the library chooses.
Texts check_template(const Context& context, const Task& task, const Sizes& sizes);

/// Runs a request of Action::check. Faults come back as the lines of a failure of correctness.
Reply run_check(const Device& device, const Request& request);

}  // namespace tilewright::tuner::device_check
