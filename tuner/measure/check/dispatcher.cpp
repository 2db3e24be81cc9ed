#include "tuner/measure/check/dispatcher.hpp"

#include <fmt/core.h>

#include "support/log.hpp"
#include "support/text.hpp"
#include "tuner/measure/check/requests.hpp"
#include "tuner/measure/clock.hpp"
#include "tuner/run/progress.hpp"

namespace tilewright::tuner::device_check {
namespace {

/// Each takes a minute, and a driver may stall on everything.
constexpr size_t max_stalls = 10;

size_t checks_in(const Request& request) { return std::max<size_t>(request.operations.size(), 1); }

class Dispatcher {
 public:
  Dispatcher(const std::vector<Request>& requests, const RankWorkers& workers)
      : workers_(workers), results_(requests.size()) {
    for (size_t at = 0; at < requests.size(); ++at) {
      waiting_.push_back({requests[at], at});
      total_ += checks_in(requests[at]);
    }
  }

  Findings run() && {
    Progress progress("checking the device", now(), now());
    while (done_ < total_ && stalls_ < max_stalls && !support::is_interrupted()) {
      start_waiting();
      if (const std::optional<Answer> answer = workers_.group->receive(100))
        take(running_.extract(answer->slot).mapped(), answer->reply);
      progress.show(static_cast<double>(done_) / static_cast<double>(total_), status());
    }
    if (done_ == total_) progress.finish(status());

    Findings findings{total_, total_ - done_, {}};
    for (const JobResult& result : results_) {
      findings.faults.insert(findings.faults.end(), result.faults.begin(), result.faults.end());
      if (!result.unexplained.empty()) findings.faults.push_back(result.unexplained);
    }
    return findings;
  }

 private:
  struct CheckJob {
    Request request;
    /// The number of the request that it is, or is a part of.
    size_t origin;
    double start = 0;
  };
  struct JobResult {
    std::vector<std::string> faults;
    /// The failure of a kernel of many operators, unless one of them fails alone too.
    std::string unexplained;
  };

  std::string status() const {
    size_t faults = 0;
    for (const JobResult& result : results_) faults += result.faults.size();
    return fmt::format("{} of {} checks, {} failed", done_, total_, faults);
  }

  void start_waiting() {
    for (size_t slot = 1; slot <= workers_.builders && !waiting_.empty(); ++slot) {
      if (running_.contains(slot)) continue;
      waiting_.front().start = now();
      workers_.group->send(slot, waiting_.front().request);
      running_.emplace(slot, std::move(waiting_.front()));
      waiting_.pop_front();
    }
  }

  void take(const CheckJob& job, const Reply& reply) {
    const std::string subject = subject_of(job.request);
    if (support::logging())
      support::log(fmt::format("check {} in {:.2f} s", subject, now() - job.start));
    JobResult& result = results_[job.origin];
    const bool stalled = reply.fault == FailureKind::timeout;
    if (reply.fault == FailureKind::correctness) {
      for (std::string& line : support::split(reply.failure, '\n')) {
        if (!line.empty()) result.faults.push_back(std::move(line));
      }
    } else if (checks_in(job.request) == 1) {
      result.faults.push_back(fmt::format("{}: {}", subject, reply.failure));
      result.unexplained.clear();
      stalls_ += stalled ? 1 : 0;
    } else {
      // Where so many take too long together, the compiler may only be slow.
      if (!stalled)
        result.unexplained = fmt::format("{}, in one kernel: {}", subject, reply.failure);
      return retry_one_by_one(job);
    }
    done_ += checks_in(job.request);
  }

  void retry_one_by_one(const CheckJob& job) {
    const std::vector<std::string>& names = job.request.operations;
    for (auto name = names.rbegin(); name != names.rend(); ++name) {
      waiting_.push_front(job);
      waiting_.front().request.operations = {*name};
    }
  }

  const RankWorkers& workers_;
  std::deque<CheckJob> waiting_;
  /// By slot.
  std::map<size_t, CheckJob> running_;
  std::vector<JobResult> results_;
  size_t total_ = 0;
  size_t done_ = 0;
  size_t stalls_ = 0;
};

}  // namespace

Findings run_requests(const std::vector<Request>& requests, const RankWorkers& workers) {
  return Dispatcher(requests, workers).run();
}

}  // namespace tilewright::tuner::device_check
