#include "bench/search/record.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "kernel/candidate.hpp"
#include "tuner/measure/clock.hpp"
#include "tuner/run/progress.hpp"
#include "tuner/search/space.hpp"
#include "tuner/workers/target_device.hpp"

namespace bench {
namespace {

namespace tuner = tw::tuner;
using tw::Candidate;

class Recorder {
 public:
  Recorder(const std::string& variant, const std::vector<Axis>& axes, const tuner::Task& task,
           const tuner::DeviceInfo& device)
      : variant_(task.tmpl->variant(variant)), task_(task), space_(task, device) {
    recording_.device = fmt::format("{}; {}", device.name, device.driver);
    recording_.subject = fmt::format("{}, {}", task.name(), variant);
    recording_.shapes = task.shapes;
    for (const Axis& axis : axes) {
      tw::kernels::complete(*task.tmpl, {variant, {{axis.name, 0}}});  // Refuses unknown names.
      const bool compiled =
          std::any_of(variant_.parameters.begin(), variant_.parameters.end(),
                      [&](const auto& each) { return each.name == axis.name && each.compiled; });
      (compiled ? recording_.compiled : recording_.launched).push_back(axis);
    }
    launches_ = combinations(recording_.launched);
    if (recording_.compiled.empty() || launches_.size() > max_launches) {
      throw tuner::UsageError(fmt::format(
          "vary a compiled parameter, and at most {} combinations of the others", max_launches));
    }
    for (const tuner::Sizes& sizes : task.shapes) note_untuned(sizes, device);
  }

  Recording run(tuner::WorkerPool& pool, double deadline, uint64_t seed) {
    std::vector<Values> programs = valid_programs(seed);
    const size_t total = programs.size();
    tuner::Progress progress(task_.name(), tuner::now(), deadline);
    const auto status = [&] {
      return fmt::format("{} of {} programs", recording_.programs.size(), total);
    };
    while (tuner::now() < deadline && !(programs.empty() && pool.is_idle())) {
      for (; !programs.empty() && pool.has_room(tuner::Need::builder); programs.pop_back()) {
        pool.submit(request_for(task_, tuner::Action::build,
                                {candidate(programs.back(), launches_.front())}, task_.shapes),
                    tuner::Need::builder);
      }
      if (const auto finished = pool.advance()) take(*finished, pool);
      progress.show(status());
    }
    progress.finish(status());
    return recording_;
  }

 private:
  Candidate candidate(const Values& program, const Values& launch) const {
    tw::Parameters parameters = named(recording_.compiled, program);
    parameters.merge(named(recording_.launched, launch));
    return tw::kernels::complete(*task_.tmpl, {variant_.name, parameters});
  }

  void note_untuned(const tuner::Sizes& sizes, const tuner::DeviceInfo& device) {
    std::vector<tw::Parameters>& choices = recording_.untuned.emplace_back();
    for (const Candidate& each : tw::kernels::untuned(*task_.tmpl, device, task_.problem(sizes))) {
      if (each.variant != variant_.name) continue;
      tw::Parameters& choice = choices.emplace_back();
      for (const auto* axes : {&recording_.compiled, &recording_.launched})
        choice.merge(named(*axes, values_in(*axes, each.parameters)));
    }
  }

  std::vector<Values> valid_programs(uint64_t seed) const {
    std::vector<Values> programs = combinations(recording_.compiled);
    std::erase_if(programs, [&](const Values& program) {
      return !std::all_of(launches_.begin(), launches_.end(), [&](const Values& launch) {
        return space_.is_valid(candidate(program, launch));
      });
    });
    std::shuffle(programs.begin(), programs.end(), tilewright::Random(seed));
    return programs;
  }

  /// Asks for one timing of each different way in which the program launches on the shape.
  Timings submit_launches(const Values& program, const tuner::Sizes& sizes,
                          tuner::WorkerPool& pool) {
    Timings timings;
    std::vector<Candidate> different;
    for (const Values& launch : launches_) {
      const Candidate next = candidate(program, launch);
      const auto alike = [&](const Candidate& each) { return space_.run_alike(each, next, sizes); };
      timings.launches.push_back(std::find_if(different.begin(), different.end(), alike) -
                                 different.begin());
      if (timings.launches.back() == different.size()) different.push_back(next);
    }
    pool.submit(request_for(task_, tuner::Action::screen, different, {sizes}), tuner::Need::timer);
    return timings;
  }

  void take(const tuner::Finished& finished, tuner::WorkerPool& pool) {
    const Values program =
        values_in(recording_.compiled, finished.request.candidates.front().parameters);
    if (!finished.reply.failure.empty()) recording_.programs[program] = {};
    if (recording_.programs.contains(program)) return;
    std::vector<Timings>& shapes = unfinished_[program];
    if (finished.request.action == tuner::Action::build) {
      for (const tuner::Sizes& sizes : task_.shapes)
        shapes.push_back(submit_launches(program, sizes, pool));
      return;
    }
    shapes[tuner::position_in(task_.shapes, finished.request.shapes[0])].microseconds =
        finished.reply.microseconds;
    if (std::none_of(shapes.begin(), shapes.end(),
                     [](const Timings& each) { return each.microseconds.empty(); }))
      recording_.programs.insert(unfinished_.extract(program));
  }

  const tw::kernels::Variant& variant_;
  const tuner::Task& task_;
  tuner::Space space_;
  std::vector<Values> launches_;
  std::map<Values, std::vector<Timings>> unfinished_;
  Recording recording_;
};

}  // namespace

Recording record(const std::string& variant, const std::vector<Axis>& axes,
                 const tuner::Options& options, const tuner::WorkerCommand& worker) {
  const double deadline = tuner::now() + options.budget;
  if (options.tasks.size() != 1 || options.tasks[0].is_broad || options.file.empty())
    throw tuner::UsageError("record needs one template, some shapes, and --output");
  const tuner::TargetDevice target(options);
  Recorder recorder(variant, axes, options.tasks[0], target.info);
  tuner::WorkerPool pool = target.start_pool(worker);
  return recorder.run(pool, deadline, options.seed);
}

}  // namespace bench
