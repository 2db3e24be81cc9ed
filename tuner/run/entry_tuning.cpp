#include "tuner/run/entry_tuning.hpp"

#include <cmath>

#include <fmt/core.h>

#include "tuner/measure/clock.hpp"

namespace tilewright::tuner {
namespace {

Task as_begun(Task task, const EntrySetup& setup) {
  task.shapes = setup.shapes;
  task.calls = setup.calls;
  task.weights = setup.weights;
  return task;
}

}  // namespace

EntryTuning::EntryTuning(const Task& task, Resources resources, uint64_t seed)
    : task_(as_begun(task, resources.journal.history(task).setup.value())),
      resources_(resources),
      history_(resources.journal.history(task)),
      // Each entry draws other numbers, and so does each run.
      search_(task_, resources.device,
              seed + position_in(resources.journal.templates().all(), task.tmpl) +
                  (history_.measurements.size() << 32)),
      progress_(task.name(), now() - seconds() + setup().from, now() - seconds() + setup().until) {
  for (const Measurement& measurement : history_.measurements) take(measurement);
}

Request EntryTuning::request(Action action, std::vector<Candidate> candidates,
                             const std::vector<size_t>& shapes) const {
  Request made = request_for(task_, action, std::move(candidates), {});
  for (const size_t shape : shapes) made.add_shape(task_, task_.shapes[shape], search_.best(shape));
  return made;
}

void EntryTuning::submit(const Proposal& proposal, Need need) {
  search_.expect(proposal.candidate);
  pool().submit(request(Action::screen, {proposal.candidate}, proposal.shapes), need);
}

void EntryTuning::advance() {
  const std::optional<Finished> finished = pool().advance();
  if (finished && (finished->request.action != Action::build || !finished->reply.failure.empty()))
    take(resources_.journal.add(*finished));
  if (progress_.is_due()) progress_.show(status());
}

void EntryTuning::drain() {
  while (!pool().is_idle()) advance();
}

void EntryTuning::take(const Measurement& measurement) {
  const Request& request = measurement.request;
  const Reply& reply = measurement.reply;
  if (request.candidates.size() > 1) return;  // A failure among many blames none of them.
  if (!reply.failure.empty()) return search_.reject(request.candidates.front(), reply.failure);
  if (request.action != Action::screen) return;
  Proposal proposal{request.candidates.front(), {}};
  std::vector<double> times;
  for (size_t at = 0; at < request.shapes.size(); ++at) {
    // Weighing a workload times shapes that there may be no time to tune.
    if (!contains(task_.shapes, request.shapes[at])) continue;
    proposal.shapes.push_back(position_in(task_.shapes, request.shapes[at]));
    times.push_back(reply.microseconds[at]);
  }
  if (times.empty()) return;
  search_.record(proposal, times);
  note_progress(measurement.at);
}

void EntryTuning::note_progress(double at) {
  double logs = 0;
  double weights = 0;
  const Trial* incumbent = nullptr;
  for (size_t shape = 0; shape < task_.shapes.size(); ++shape) {
    if (incumbent == nullptr || incumbent->candidate != setup().incumbents[shape])
      incumbent = search_.find(setup().incumbents[shape]);
    const double before = incumbent != nullptr ? incumbent->time(shape) : 0;
    if (before > 0) logs += task_.weight(shape) * std::log(before / search_.best(shape));
    weights += task_.weight(shape);
  }
  const double gain = std::exp(logs / weights);
  if (improvements_.empty() || std::abs(gain / improvements_.back().gain - 1) > 1e-3)
    improvements_.push_back(
        {std::max(at - setup().from, 0.0), count_tried(search_.trials()), gain});
}

std::string EntryTuning::status() const {
  return fmt::format("{} tried, {} rejected{}{}", count_tried(search_.trials()),
                     count_rejected(search_.trials()), phase_.empty() ? "" : "; ", phase_);
}

void EntryTuning::finish(std::string remark) {
  phase_ = std::move(remark);
  progress_.finish(status());
}

}  // namespace tilewright::tuner
