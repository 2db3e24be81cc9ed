#include "tuner/measure/request.hpp"

#include <algorithm>

namespace tilewright::tuner {

Task Request::task() const { return {.tmpl = tmpl, .dtype = dtype, .precision = precision}; }

Request request_for(const Task& task, Action action, std::vector<Candidate> candidates,
                    std::vector<Sizes> shapes) {
  std::vector<double> to_beat(shapes.size());
  return {action,
          task.tmpl,
          task.dtype,
          task.precision,
          std::move(candidates),
          std::move(shapes),
          std::move(to_beat)};
}

bool is_plausible(const Request& request, const Reply& reply) {
  const size_t count = request.is_timed() ? request.candidates.size() * request.shapes.size() : 0;
  // No launch is as quick as 50 nanoseconds.
  return reply.microseconds.size() == count &&
         std::all_of(reply.microseconds.begin(), reply.microseconds.end(),
                     [](double time) { return time > 0.05 && time < 1e12; });
}

}  // namespace tilewright::tuner
