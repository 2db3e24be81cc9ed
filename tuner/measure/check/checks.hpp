// The checks that a worker runs on the device. Each returns one line for each fault that it finds.
#pragma once

#include <span>
#include <string>
#include <vector>

#include <tilewright/execution.hpp>

#include "support/text.hpp"
#include "tuner/measure/request.hpp"

namespace tilewright::tuner::device_check {

/// The operations with these names, all in one kernel of this vector width.
Texts check_operators(const Context& context, DType dtype, int64_t width, const Texts& names);

/// The step that `check_operators` runs.
StepInfo step_of_operators(const Context& context);
/// The step that `check_reduction` runs.
StepInfo step_of_reduction(const Context& context, const Shape& shape, int64_t axis);

/// The names that `check_reduction` knows.
Texts reduction_names();
/// Along an axis of a matrix, which may have just one row.
Texts check_reduction(const Context& context, DType dtype, const std::string& name,
                      const Shape& shape, int64_t axis);

/// The template's exercise, with the parameters that the library chooses.
Texts check_template(const Context& context, const Task& task, const Sizes& sizes);

/// Runs a request of Action::check, in a context that it may change. Faults come back as the lines
/// of a failure of correctness.
Reply run_check(const Context& context, const Request& request);

}  // namespace tilewright::tuner::device_check
