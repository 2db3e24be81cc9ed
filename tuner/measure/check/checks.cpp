#include "tuner/measure/check/checks.hpp"

#include <fmt/format.h>

#include "tuner/measure/check/requests.hpp"
#include "tuner/measure/verifier.hpp"

namespace tilewright::tuner::device_check {

Texts check_template(const Context& context, const Task& task, const Sizes& sizes) {
  context.queue().set_precision(task.precision);
  Verifier verifier(context, task);
  std::string chosen;
  const std::string fault = verifier.check(sizes, [&](const Statement& statement) {
    enqueue(statement);
    // Afterwards, since a candidate that fails to build is passed over.
    const StepInfo step = explain(statement).back();
    chosen = fmt::format("{} [{}]", to_string(step.candidate), step.origin);
  });
  if (fault.empty()) return {};
  return {fmt::format("{}: {}, with {}", task.name(), fault, chosen)};
}

Reply run_check(const Context& context, const Request& request) {
  const Texts faults = [&] {
    if (request.operations.empty())
      return check_template(context, request.task(), request.shapes.front());
    if (checks_operators(request))
      return check_operators(context, request.dtype, width_of(request), request.operations);
    return check_reduction(context, request.dtype, request.operations.front(),
                           request.reduced_shape, request.reduced_axis);
  }();
  return {fmt::to_string(fmt::join(faults, "\n")), FailureKind::correctness};
}

}  // namespace tilewright::tuner::device_check
