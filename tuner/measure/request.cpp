#include "tuner/measure/request.hpp"

#include <algorithm>

namespace tilewright::tuner {

void Request::add_shape(const Task& task, const Sizes& sizes, double time_to_beat) {
  shapes.push_back(sizes);
  to_beat.push_back(time_to_beat);
  if (auto step = task.step_at(sizes)) steps.push_back(std::move(step));
}

Task Request::task() const {
  return {.tmpl = tmpl,
          .dtype = dtype,
          .precision = precision,
          .pattern = pattern,
          .formula = formula,
          .steps = steps};
}

Request request_for(const Task& task, Action action, std::vector<Candidate> candidates,
                    const std::vector<Sizes>& shapes) {
  Request request{action, task.tmpl, task.dtype, task.precision, std::move(candidates)};
  request.pattern = task.pattern;
  request.formula = task.formula;
  for (const Sizes& sizes : shapes) request.add_shape(task, sizes);
  return request;
}

bool is_plausible(const Request& request, const Reply& reply) {
  const size_t count = request.is_timed() ? request.candidates.size() * request.shapes.size() : 0;
  // No launch is as quick as 50 nanoseconds.
  return reply.microseconds.size() == count &&
         std::all_of(reply.microseconds.begin(), reply.microseconds.end(),
                     [](double time) { return time > 0.05 && time < 1e12; });
}

}  // namespace tilewright::tuner
