#include "tuner/measure/check/checks.hpp"

#include <fmt/format.h>

#include "tuner/measure/check/requests.hpp"
#include "tuner/measure/operands.hpp"

namespace tilewright::tuner::device_check {

Texts check_template(const Context& context, const Task& task, const Sizes& sizes) {
  context.queue().set_precision(task.precision);
  Operands operands(context, task.dtype, task.precision);
  std::string chosen;
  const std::string fault = operands.verify(*task.tmpl, sizes, [&](const Statement& statement) {
    enqueue(statement);
    // Afterwards, since a candidate that fails to build is passed over.
    const StepInfo step = explain(statement).back();
    chosen = fmt::format("{} [{}]", to_string(step.candidate), step.origin);
  });
  if (fault.empty()) return {};
  return {fmt::format("{}: {}, with {}", task.name(), fault, chosen)};
}

Reply run_check(const Device& device, const Request& request) {
  const Context context(device);
  const Texts faults = [&] {
    if (request.operations.empty())
      return check_template(context, request.task(), request.shapes.front());
    if (checks_operators(request))
      return check_operators(context, request.dtype, width_of(request), request.operations);
    return check_reduction(context, request.dtype, request.operations.front(),
                           request.shapes.front(),
                           request.template_name == "reduce_2d_cols" ? 0 : 1);
  }();
  return {fmt::to_string(fmt::join(faults, "\n")), FailureKind::correctness};
}

}  // namespace tilewright::tuner::device_check
