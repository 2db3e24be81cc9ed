#include "tuner/contest.hpp"

#include <cmath>

#include <fmt/core.h>

#include "tuner/clock.hpp"

namespace tilewright::tuner {
namespace {

Task as_begun(Task task, const Outset& outset) {
  task.shapes = outset.shapes;
  task.calls = outset.calls;
  task.weights = outset.weights;
  return task;
}

}  // namespace

Contest::Contest(const Task& task, Workshop workshop, uint64_t seed)
    : task_(as_begun(task, workshop.journal.chapter(task).outset.value())),
      workshop_(workshop),
      chapter_(workshop.journal.chapter(task)),
      // Each entry draws other numbers, and so does each sitting.
      search_(
          task_, workshop.device,
          seed + (task.owner - kernels::registry().data()) + (chapter_.measurements.size() << 32)),
      progress_(task.name(), now() - seconds() + outset().from,
                now() - seconds() + outset().until) {
  for (const Measurement& measurement : chapter_.measurements) take(measurement);
}

Request Contest::request(Action action, std::vector<Candidate> candidates,
                         const std::vector<size_t>& shapes) const {
  Request made = request_for(task_, action, std::move(candidates), {});
  for (const size_t shape : shapes) {
    made.shapes.push_back(task_.shapes[shape]);
    made.to_beat.push_back(search_.best(shape));
  }
  return made;
}

void Contest::submit(const Proposal& proposal, Need need) {
  search_.expect(proposal.candidate);
  crew().submit(request(Action::screen, {proposal.candidate}, proposal.shapes), need);
}

void Contest::advance() {
  const std::optional<Finished> finished = crew().advance();
  if (finished && (finished->request.action != Action::build || !finished->reply.failure.empty()))
    take(workshop_.journal.add(*finished));
  if (progress_.is_due()) progress_.show(status());
}

void Contest::drain() {
  while (!crew().is_idle()) advance();
}

void Contest::take(const Measurement& measurement) {
  const Request& request = measurement.request;
  const Reply& reply = measurement.reply;
  if (request.candidates.size() > 1) return;  // A failure among many blames none of them.
  if (!reply.failure.empty()) return search_.reject(request.candidates.front(), reply.failure);
  if (request.action != Action::screen) return;
  Proposal proposal{request.candidates.front(), {}};
  std::vector<double> times;
  for (size_t at = 0; at < request.shapes.size(); ++at) {
    // A workload's survey times shapes that there may be no time to tune.
    if (!contains(task_.shapes, request.shapes[at])) continue;
    proposal.shapes.push_back(position_in(task_.shapes, request.shapes[at]));
    times.push_back(reply.microseconds[at]);
  }
  if (times.empty()) return;
  search_.record(proposal, times);
  note_progress(measurement.at);
}

void Contest::note_progress(double at) {
  double logs = 0;
  double weights = 0;
  const Trial* incumbent = nullptr;
  for (size_t shape = 0; shape < task_.shapes.size(); ++shape) {
    if (incumbent == nullptr || incumbent->candidate != outset().incumbents[shape])
      incumbent = search_.find(outset().incumbents[shape]);
    const double before = incumbent != nullptr ? incumbent->time(shape) : 0;
    if (before > 0) logs += task_.weight(shape) * std::log(before / search_.best(shape));
    weights += task_.weight(shape);
  }
  const double gain = std::exp(logs / weights);
  if (milestones_.empty() || std::abs(gain / milestones_.back().gain - 1) > 1e-3)
    milestones_.push_back({std::max(at - outset().from, 0.0), count_tried(search_.trials()), gain});
}

std::string Contest::status() const {
  return fmt::format("{} tried, {} rejected{}{}", count_tried(search_.trials()),
                     count_rejected(search_.trials()), phase_.empty() ? "" : "; ", phase_);
}

void Contest::finish(std::string remark) {
  phase_ = std::move(remark);
  progress_.finish(status());
}

}  // namespace tilewright::tuner
