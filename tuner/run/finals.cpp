#include "tuner/run/finals.hpp"

#include <algorithm>
#include <numeric>

#include <fmt/core.h>

namespace tilewright::tuner {
namespace {

constexpr size_t min_finalists = 3;
constexpr size_t max_finalists = 28;
constexpr int min_common_shapes = 3;
/// The most of an entry's time that the finals should take.
constexpr double finals_share = 0.4;
/// Checking a larger default shape on the host takes longer than it is worth.
constexpr int64_t max_verified_elements = 1 << 24;
constexpr double seconds_to_verify_element = 2e-8;

/// The shapes that no measurement of this kind has succeeded on; the weightiest first.
std::vector<size_t> shapes_without(const EntryTuning& tuning, Action action) {
  const Task& task = tuning.task();
  std::vector<size_t> shapes(task.shapes.size());
  std::iota(shapes.begin(), shapes.end(), 0);
  for (const Measurement& each : tuning.history().measurements) {
    if (each.request.action == action && each.reply.failure.empty())
      std::erase(shapes, position_in(task.shapes, each.request.shapes.front()));
  }
  std::stable_sort(shapes.begin(), shapes.end(),
                   [&](size_t a, size_t b) { return task.weight(a) > task.weight(b); });
  return shapes;
}

double seconds_to_compare(const EntryTuning& tuning, const std::vector<size_t>& shapes,
                          size_t finalists) {
  const bool is_cpu = tuning.device().is_cpu;
  const auto count = static_cast<double>(finalists);
  const double least = is_cpu ? 3e-3 : 1e-3;
  double seconds = 0;
  for (const size_t shape : shapes) {
    const double call = tuning.search().best(shape) * 1e-6;
    seconds += count * (2.2 * call + least) +
               std::min(count, 5.0) * (is_cpu ? 5 : 3) * std::max(call, least);
  }
  return seconds / static_cast<double>(tuning.pool().devices());
}

double seconds_to_verify(const Task& task) {
  if (task.is_broad) return 1;
  double seconds = 0;
  for (const Sizes& sizes : task.shapes)
    seconds += static_cast<double>(elements(*task.tmpl, sizes)) * seconds_to_verify_element;
  return seconds;
}

/// The candidate that the search has seen do best on the shape, as a list of one or none.
std::vector<Candidate> fastest(const EntryTuning& tuning, size_t shape) {
  for (const Trial& trial : tuning.search().trials()) {
    if (trial.time(shape) > 0 && trial.time(shape) == tuning.search().best(shape))
      return {trial.candidate};
  }
  return {};
}

/// The search's best, and after the first few of them the incumbents of several default shapes. A
/// selector can offer other shapes only what was timed on most.
std::vector<Candidate> wanted_finalists(const EntryTuning& tuning) {
  std::vector<Candidate> wanted = pick_finalists(tuning.search().trials(), max_finalists);
  if (!tuning.task().is_broad) return wanted;
  const std::vector<Candidate>& incumbents = tuning.setup().incumbents;
  for (const Candidate& each : incumbents) {
    if (std::count(incumbents.begin(), incumbents.end(), each) < min_common_shapes) continue;
    const size_t at = index_in(wanted, each);
    if (at > min_finalists)
      std::rotate(wanted.begin() + min_finalists, wanted.begin() + at, wanted.begin() + at + 1);
  }
  wanted.resize(std::min(wanted.size(), max_finalists));
  return wanted;
}

/// The incumbent and then the others, less those that are out.
std::vector<Candidate> entrants(const EntryTuning& tuning, size_t shape,
                                const std::vector<Candidate>& others) {
  std::vector<Candidate> all{tuning.setup().incumbents[shape]};
  for (const Candidate& other : others) index_in(all, other);
  std::erase_if(all, [&](const Candidate& each) {
    return tuning.search().is_rejected(each) ||
           !tuning.search().space().fits(each, tuning.task().shapes[shape]);
  });
  return all;
}

/// One shape on each device at once. Where that fails, finds who is to blame and tries again.
void compare(EntryTuning& tuning, Action action, std::map<size_t, std::vector<Candidate>> rivals) {
  for (int attempt = 0; attempt < 2 && !rivals.empty(); ++attempt) {
    for (const auto& [shape, others] : rivals) {
      if (const std::vector<Candidate> all = entrants(tuning, shape, others); !all.empty())
        tuning.pool().submit(tuning.request(action, all, {shape}), Need::timer);
    }
    tuning.drain();
    const std::vector<size_t> open = shapes_without(tuning, action);
    std::erase_if(rivals, [&](const auto& each) { return !contains(open, each.first); });
    for (const auto& [shape, others] : rivals) {
      for (const Candidate& each : entrants(tuning, shape, others))
        tuning.submit({each, {shape}}, Need::timer);
    }
    tuning.drain();
  }
}

bool was_verified(const EntryTuning& tuning, const Candidate& candidate, const Sizes* sizes) {
  const std::vector<Measurement>& all = tuning.history().measurements;
  return std::any_of(all.rbegin(), all.rend(), [&](const Measurement& each) {
    return each.request.action == Action::verify && each.request.candidates.front() == candidate &&
           (sizes == nullptr || each.request.shapes.front() == *sizes);
  });
}

/// The shape itself if it is quick to check, or else the largest that is; if possible, one that
/// runs the same programs.
std::optional<size_t> shape_to_verify(const Task& task, size_t shape) {
  const auto is_quick = [&](size_t at) {
    return elements(*task.tmpl, task.shapes[at]) <= max_verified_elements;
  };
  if (!task.is_broad || is_quick(shape) || task.tmpl->declaration) return shape;
  const auto score = [&](size_t at) {
    return std::pair(alignment_class(*task.tmpl, task.shapes[at], task.dtype) ==
                         alignment_class(*task.tmpl, task.shapes[shape], task.dtype),
                     task.shapes[at].volume());
  };
  std::optional<size_t> best;
  for (size_t at = 0; at < task.shapes.size(); ++at) {
    if (is_quick(at) && (!best || score(at) > score(*best))) best = at;
  }
  return best;
}

}  // namespace

FinalsPlan plan_finals(const EntryTuning& tuning) {
  const std::vector<size_t> shapes = shapes_without(tuning, Action::compare);
  const double affordable = finals_share * (tuning.setup().until - tuning.setup().from);
  const double verifying = seconds_to_verify(tuning.task());
  FinalsPlan plan{{}, verifying};
  double building = 0;
  std::set<std::string> programs;
  for (const Candidate& finalist : wanted_finalists(tuning)) {
    if (programs.insert(program_key(*tuning.task().tmpl, finalist)).second)
      building += tuning.pool().seconds_to_build(tuning.request(Action::build, {finalist}, shapes));
    const double seconds =
        verifying + building + seconds_to_compare(tuning, shapes, plan.finalists.size() + 1);
    if (plan.finalists.size() >= min_finalists && seconds > affordable) break;
    plan.finalists.push_back(finalist);
    plan.seconds = seconds;
  }
  return plan;
}

std::vector<Candidate> build_finalists(EntryTuning& tuning,
                                       const std::vector<Candidate>& candidates, double deadline) {
  tuning.set_phase("building the finalists");
  const std::vector<size_t> shapes = shapes_without(tuning, Action::compare);
  std::vector<Candidate> built;
  for (const Candidate& candidate : candidates) {
    while (!tuning.pool().has_room(Need::builder)) tuning.advance();
    const Request request = tuning.request(Action::build, {candidate}, shapes);
    const double seconds = tuning.pool().seconds_to_build(request);
    if (!built.empty() && seconds > 0 && tuning.seconds() + seconds > deadline) continue;
    built.push_back(candidate);
    tuning.pool().build_everywhere(request);
  }
  tuning.drain();
  return built;
}

void compare_finalists(EntryTuning& tuning, double limit) {
  const std::vector<Candidate>& finalists = tuning.history().finalists.value();
  tuning.set_phase(fmt::format("comparing {} finalists", finalists.size()));
  std::vector<size_t> open = shapes_without(tuning, Action::compare);
  const size_t total = tuning.task().shapes.size();
  while (!open.empty()) {
    if (tuning.seconds() > limit && !tuning.task().has_named_shapes() &&
        shapes_without(tuning, Action::compare).size() < total)
      return;
    const bool is_late = tuning.seconds() + seconds_to_compare(tuning, open, 2) > limit;
    std::map<size_t, std::vector<Candidate>> rivals;
    for (; !open.empty() && rivals.size() < tuning.pool().devices(); open.erase(open.begin())) {
      const std::vector<Candidate> best = fastest(tuning, open.front());
      rivals[open.front()] = is_late && !best.empty() ? best : finalists;
    }
    compare(tuning, Action::compare, std::move(rivals));
  }
}

void compare_quickly(EntryTuning& tuning, double limit) {
  tuning.set_phase("checking the best so far");
  const std::vector<size_t> undecided = shapes_without(tuning, Action::compare);
  std::multimap<double, size_t, std::greater<>> by_promise;
  for (const size_t shape : undecided) {
    const Trial* const incumbent = tuning.search().find(tuning.setup().incumbents[shape]);
    if (incumbent == nullptr || incumbent->time(shape) == 0) continue;
    const double saving = 1 - tuning.search().best(shape) / incumbent->time(shape);
    if (saving > noise_of(tuning.device()))
      by_promise.emplace(tuning.task().weight(shape) * saving, shape);
  }
  for (const auto& [promise, shape] : by_promise) {
    if (tuning.seconds() > limit) return;
    compare(tuning, Action::quick_compare, {{shape, fastest(tuning, shape)}});
  }
}

Finals collect_finals(const EntryTuning& tuning, bool with_quick_comparisons) {
  const Task& task = tuning.task();
  Finals finals;
  for (const Candidate& incumbent : tuning.setup().incumbents)
    finals.incumbents.push_back(index_in(finals.candidates, incumbent));
  std::map<size_t, const Measurement*> latest;
  for (const Action action : {Action::quick_compare, Action::compare}) {
    for (const Measurement& each : tuning.history().measurements) {
      if (each.request.action == action && each.reply.failure.empty() &&
          (with_quick_comparisons || action == Action::compare))
        latest[position_in(task.shapes, each.request.shapes.front())] = &each;
    }
  }
  latest.erase(task.shapes.size());
  finals.microseconds.resize(task.shapes.size());
  for (const auto& [shape, measurement] : latest) {
    finals.disturbed_shapes += measurement->reply.was_disturbed ? 1 : 0;
    finals.lacks_timer = finals.lacks_timer || measurement->reply.lacks_timer;
    const std::vector<Candidate>& timed = measurement->request.candidates;
    for (size_t at = 0; at < timed.size(); ++at) {
      if (tuning.search().is_rejected(timed[at])) continue;
      const size_t index = index_in(finals.candidates, timed[at]);
      finals.microseconds[shape].resize(finals.candidates.size());
      finals.microseconds[shape][index] = measurement->reply.microseconds[at];
    }
  }
  for (std::vector<double>& times : finals.microseconds) times.resize(finals.candidates.size());
  return finals;
}

// On each shape of the user's, or on the largest default one that it won.
bool verify_winners(EntryTuning& tuning, const profile::Entry& entry, double limit) {
  tuning.set_phase("verifying the winners");
  const Task& task = tuning.task();
  std::vector<profile::TunedShape> shapes = entry.shapes;
  std::stable_sort(shapes.begin(), shapes.end(), [](const auto& a, const auto& b) {
    return a.sizes.volume() > b.sizes.volume();
  });
  for (const profile::TunedShape& shape : shapes) {
    const Candidate& winner = entry.candidates[shape.winner];
    const size_t at = position_in(task.shapes, shape.sizes);
    const bool is_late = tuning.seconds() > limit;
    const bool once_will_do = task.is_broad || (is_late && !task.has_named_shapes());
    const std::optional<size_t> checked = shape_to_verify(task, at);
    if (!checked || was_verified(tuning, winner, once_will_do ? nullptr : &shape.sizes) ||
        ((is_late || !task.formula.empty()) && winner == tuning.setup().incumbents[at]))
      continue;
    tuning.pool().submit(tuning.request(Action::verify, {winner}, {*checked}), Need::timer);
    tuning.drain();
    if (tuning.search().is_rejected(winner)) return false;
  }
  return true;
}

}  // namespace tilewright::tuner
