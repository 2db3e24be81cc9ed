#include "tuner/measure/verifier.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>
#include <tilewright/error.hpp>

#include "driver/devices.hpp"
#include "kernel/candidate.hpp"

namespace tilewright::tuner {

Verifier::Verifier(const Context& context, Task task)
    : context_(context),
      task_(std::move(task)),
      operands_(context, task_.dtype, std::nullopt, task_.pattern) {
  if (task_.tmpl->declaration) declared_.emplace(context, task_);
}

bool Verifier::passes_host_check(const Sizes& sizes, const Outputs& found) {
  return task_.tmpl->exercise.check(
      task_.problem(sizes),
      {operands_.host_inputs(*task_.tmpl, sizes), {found.begin(), found.end()}});
}

bool Verifier::are_close(const Sizes& sizes, const Outputs& found, const Outputs& expected) const {
  const double tolerance = task_.tmpl->exercise.tolerance(task_.problem(sizes));
  const auto& relative = task_.tmpl->exercise.relative_tolerance;
  for (size_t at = 0; at < expected.size(); ++at) {
    const double allowed =
        tolerance +
        (relative ? relative(operands_.output_dtype(*task_.tmpl, at)) * largest_finite(expected[at])
                  : 0);
    if (!are_within(found[at], expected[at], allowed)) return false;
  }
  return true;
}

std::string Verifier::find_fault(const Sizes& sizes, const Launcher& launch,
                                 const std::function<bool(const Outputs&)>& is_right) {
  const std::optional<Outputs> found = operands_.run(*task_.tmpl, sizes, launch);
  if (found && is_right(*found)) return "";
  return fmt::format("it {} at {}", found ? "gave a wrong result" : "wrote outside its result",
                     format_sizes(*task_.tmpl, sizes));
}

Verifier::Outputs Verifier::run_reference(const Sizes& sizes) {
  const Template& tmpl = *task_.tmpl;
  if (!reference_queue_) reference_queue_ = context_.add_queue();
  reference_queue_->set_override(
      tmpl.name, task_.dtype,
      kernels::reference_candidate(tmpl, driver::describe(context_.device()),
                                   task_.problem(sizes)));
  // Otherwise no override would apply, and every candidate would pass without having run.
  const std::vector<StepInfo> steps = explain(statement(sizes), reference_queue_);
  if (std::ranges::count(steps, tmpl.name, &StepInfo::template_name) == 0) {
    throw Error(fmt::format("the exercise of {} does not run that template at {}", tmpl.name,
                            format_sizes(tmpl, sizes)));
  }
  Outputs expected;
  const std::string fault = find_fault(
      sizes, [&](const Statement& exercise) { enqueue(exercise, {reference_queue_}); },
      [&](const Outputs& found) {
        expected = found;
        return !tmpl.exercise.check || passes_host_check(sizes, found);
      });
  if (!fault.empty())
    throw Error(fmt::format("the reference of {} is at fault: {}", tmpl.name, fault));
  return expected;
}

std::string Verifier::check_small(const Sizes& sizes, const Launcher& launch) {
  if (declared_) return declared_->check(sizes, launch);
  const std::string shape = format_sizes(*task_.tmpl, sizes);
  if (!references_.contains(shape)) references_.emplace(shape, run_reference(sizes));
  return find_fault(sizes, launch, [&](const Outputs& found) {
    return are_close(sizes, found, references_.at(shape));
  });
}

std::string Verifier::check(const Sizes& sizes, const Launcher& launch) {
  if (declared_) return declared_->check(sizes, launch);
  return find_fault(sizes, launch, [&](const Outputs& found) {
    return task_.tmpl->exercise.check ? passes_host_check(sizes, found)
                                      : are_close(sizes, found, run_reference(sizes));
  });
}

}  // namespace tilewright::tuner
