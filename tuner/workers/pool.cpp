#include "tuner/workers/pool.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "tuner/measure/clock.hpp"

namespace tilewright::tuner {
namespace {

template <class Range, class Test>
bool any_in(const Range& range, const Test& test) {
  return std::any_of(range.begin(), range.end(), test);
}

}  // namespace

std::vector<WorkerPool::MissingProgram> WorkerPool::RankQueue::lacks(const Request& request) const {
  const Task task = request.task();
  std::map<uint64_t, Sizes> classes;
  for (const Sizes& sizes : request.shapes)
    classes.emplace(alignment_class(*task.tmpl, sizes, task.dtype), sizes);
  std::vector<MissingProgram> missing;
  for (size_t at = 0; at < request.candidates.size(); ++at) {
    const std::string program = program_key(*task.tmpl, request.candidates[at]);
    for (const auto& [alignment, sizes] : classes) {
      std::string key = fmt::format("{} {} {}", task.name(), alignment, program);
      if (!built.contains(key)) missing.push_back({std::move(key), at, sizes});
    }
  }
  return missing;
}

size_t WorkerPool::RankQueue::ready() const {
  return std::count_if(waiting.begin(), waiting.end(),
                       [](const Job& job) { return job.missing.empty(); });
}

bool WorkerPool::RankQueue::is_building(const std::string& key) const {
  return any_in(builds, [&](const auto& build) { return contains(build.second.keys, key); });
}

WorkerPool::WorkerPool(std::vector<RankWorkers> ranks, bool takes_turns)
    : takes_turns_(takes_turns) {
  for (RankWorkers& workers : ranks) {
    queues_.push_back({std::move(workers)});
    devices_[queues_.back().workers.device].push_back(&queues_.back());
  }
}

size_t WorkerPool::builders() const {
  size_t count = 0;
  for (const RankQueue& queue : queues_) count += queue.workers.builders;
  return count;
}

bool WorkerPool::is_idle() const {
  return finished_.empty() && !any_in(queues_, [](const RankQueue& queue) {
           return queue.timing || !queue.waiting.empty();
         });
}

bool WorkerPool::has_room(const DeviceQueues& queues, const RankQueue& queue, Need need) const {
  const size_t builders = queue.workers.builders;
  const size_t ready = queue.ready();
  const size_t unbuilt = queue.waiting.size() - ready;
  const bool is_wanted =
      any_in(queues, [](const RankQueue* each) { return each->timing || each->ready() > 0; });
  if (need == Need::builder)
    return unbuilt < builders && (takes_turns_ ? !is_wanted : ready < builders);
  if (!takes_turns_) return !is_wanted && unbuilt <= builders;
  return !is_wanted &&
         !any_in(queues, [](const RankQueue* each) { return !each->waiting.empty(); });
}

bool WorkerPool::has_room(Need need) const {
  return any_in(queues_, [&](const RankQueue& queue) {
    return has_room(devices_.at(queue.workers.device), queue, need);
  });
}

double WorkerPool::seconds_to_build(const Request& request) const {
  double most = 0;
  for (const auto& [device, queues] : devices_) {
    most = std::max(most, static_cast<double>(queues.front()->lacks(request).size()) /
                              static_cast<double>(queues.front()->workers.builders));
  }
  return most * seconds_for_program();
}

void WorkerPool::add_job(RankQueue& queue, Request request, Need need) {
  std::vector<MissingProgram> missing = queue.lacks(request);
  Job job{std::move(request), std::move(missing), jobs_submitted_++};
  if (job.missing.empty() && job.request.action == Action::build) return finish(std::move(job), {});
  // A device that waits for a program has the next builder.
  const bool is_urgent = need == Need::timer && !job.missing.empty();
  queue.waiting.insert(is_urgent ? queue.waiting.begin() : queue.waiting.end(), std::move(job));
}

void WorkerPool::submit(Request request, Need need) {
  const auto cost = [&](const RankQueue& queue) {
    return std::tuple(!has_room(devices_.at(queue.workers.device), queue, need),
                      queue.lacks(request).size(), queue.waiting.size());
  };
  RankQueue& best =
      *std::min_element(queues_.begin(), queues_.end(),
                        [&](const RankQueue& a, const RankQueue& b) { return cost(a) < cost(b); });
  add_job(best, std::move(request), need);
}

void WorkerPool::build_everywhere(const Request& request) {
  for (const auto& [device, queues] : devices_) add_job(*queues.front(), request, Need::builder);
}

/// A build is all that one request lacks for one candidate.
void WorkerPool::RankQueue::start_builds() {
  size_t slot = 1;
  for (const Job& job : waiting) {
    for (const MissingProgram& first : job.missing) {
      while (builds.contains(slot)) ++slot;
      if (slot > workers.builders) return;
      if (is_building(first.key)) continue;
      Build build{job.request.candidates[first.candidate], {}, now()};
      std::vector<Sizes> shapes;
      for (const MissingProgram& program : job.missing) {
        if (program.candidate != first.candidate || is_building(program.key)) continue;
        build.keys.push_back(program.key);
        shapes.push_back(program.sizes);
      }
      workers.group->send(
          slot, request_for(job.request.task(), Action::build, {build.candidate}, shapes));
      builds[slot] = std::move(build);
    }
  }
}

/// Ranks that share a device take turns: the oldest job that is ready goes first.
void WorkerPool::start_timing(const DeviceQueues& queues) {
  RankQueue* next = nullptr;
  std::list<Job>::iterator oldest;
  for (RankQueue* queue : queues) {
    for (auto job = queue->waiting.begin(); job != queue->waiting.end(); ++job) {
      if (!job->missing.empty() || (next != nullptr && oldest->number < job->number)) continue;
      next = queue;
      oldest = job;
    }
  }
  if (next == nullptr) return;
  next->timing = std::move(*oldest);
  next->waiting.erase(oldest);
  next->workers.group->send(0, next->timing->request);
}

void WorkerPool::dispatch(const DeviceQueues& queues) {
  const bool is_timing =
      any_in(queues, [](const RankQueue* each) { return each->timing.has_value(); });
  if (takes_turns_ && is_timing) return;
  for (RankQueue* queue : queues) queue->start_builds();
  const bool is_building =
      any_in(queues, [](const RankQueue* each) { return !each->builds.empty(); });
  if (!is_timing && !(takes_turns_ && is_building)) start_timing(queues);
}

void WorkerPool::finish(Job job, Reply reply) {
  if (reply.failure.empty() && !is_plausible(job.request, reply)) reply = {"it was timed at zero"};
  finished_.push_back({std::move(job.request), std::move(reply), job.compile_seconds});
}

void WorkerPool::take_build(RankQueue& queue, const Build& build, const Reply& reply) {
  const double seconds = now() - build.start;
  const bool failed = !reply.failure.empty();
  if (!failed) {
    queue.built.insert(build.keys.begin(), build.keys.end());
    build_seconds_ += seconds;
    programs_built_ += static_cast<double>(build.keys.size());
  }
  const auto was_built = [&](const MissingProgram& program) {
    return contains(build.keys, program.key);
  };
  for (auto job = queue.waiting.begin(); job != queue.waiting.end();) {
    // On a CPU a build runs the candidate too, so its failure says nothing of other candidates.
    const bool waited = any_in(job->missing, was_built) &&
                        (!failed || contains(job->request.candidates, build.candidate));
    if (waited) {
      job->compile_seconds += seconds;
      std::erase_if(job->missing, was_built);
    }
    if (waited && (failed || (job->missing.empty() && job->request.action == Action::build))) {
      finish(std::move(*job), reply);
      job = queue.waiting.erase(job);
    } else {
      ++job;
    }
  }
}

void WorkerPool::take(RankQueue& queue, Answer answer) {
  if (answer.slot == 0)
    return finish(std::exchange(queue.timing, std::nullopt).value(), std::move(answer.reply));
  take_build(queue, queue.builds.at(answer.slot), answer.reply);
  queue.builds.erase(answer.slot);
}

std::optional<Finished> WorkerPool::advance() {
  check_interrupt();
  if (finished_.empty()) {
    for (const auto& [device, queues] : devices_) dispatch(queues);
    // Other ranks cannot be waited for, only asked.
    const int milliseconds = queues_.size() == 1 ? 100 : 1;
    for (RankQueue& queue : queues_) {
      if (auto answer = queue.workers.group->receive(milliseconds)) take(queue, std::move(*answer));
    }
  }
  if (finished_.empty()) return std::nullopt;
  Finished first = std::move(finished_.front());
  finished_.pop_front();
  return first;
}

void WorkerPool::drop_waiting() {
  for (RankQueue& queue : queues_) queue.waiting.clear();
}

void WorkerPool::cancel() {
  drop_waiting();
  finished_.clear();
  for (RankQueue& queue : queues_) {
    if (std::exchange(queue.timing, std::nullopt)) queue.workers.group->cancel(0);
    if (!takes_turns_) continue;
    for (const auto& [slot, build] : queue.builds) queue.workers.group->cancel(slot);
    queue.builds.clear();
  }
}

}  // namespace tilewright::tuner
