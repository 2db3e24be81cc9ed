#include "tuner/run/tune_entry.hpp"

#include <algorithm>
#include <ctime>
#include <thread>

#include <fmt/chrono.h>
#include <fmt/core.h>

#include "profile/reader.hpp"
#include "tuner/measure/clock.hpp"
#include "tuner/search/entries.hpp"
#include "tuner/search/suggestions.hpp"

namespace tilewright::tuner {
namespace {

/// On a CPU, the share of the search that goes to changes which compile nothing.
constexpr double built_share = 0.45;
constexpr double min_search_seconds = 2;
constexpr double seconds_to_compare_quickly = 3;

Candidate present_choice(const Task& task, const Sizes& sizes, profile::Library& library) {
  return library.choose(*task.tmpl, task.problem(sizes)).front().candidate;
}

/// Each incumbent, with the shapes that it has yet to be timed on.
std::vector<Proposal> untimed_incumbents(const EntryTuning& tuning) {
  std::vector<Candidate> candidates;
  std::vector<Proposal> proposals;
  for (size_t shape = 0; shape < tuning.task().shapes.size(); ++shape) {
    const Candidate& incumbent = tuning.setup().incumbents[shape];
    const Trial* const trial = tuning.search().find(incumbent);
    if (trial != nullptr && (trial->time(shape) > 0 || !trial->failure.empty())) continue;
    const size_t at = index_in(candidates, incumbent);
    if (at == proposals.size()) proposals.push_back({incumbent, {}});
    proposals[at].shapes.push_back(shape);
  }
  return proposals;
}

/// Gives the pool what it has room for. Returns whether that included a change of launch alone.
bool keep_busy(EntryTuning& tuning, bool is_launch_due) {
  const auto try_launch = [&] {
    const std::optional<Proposal> proposal = tuning.search().propose_built();
    if (proposal) tuning.submit(*proposal, Need::timer);
    return proposal.has_value();
  };
  bool tried_launch = is_launch_due && tuning.pool().has_room(Need::timer) && try_launch();
  while (tuning.pool().has_room(Need::builder)) {
    const std::optional<Proposal> proposal = tuning.search().propose();
    if (!proposal) break;
    tuning.submit(*proposal, Need::builder);
  }
  if (tuning.pool().is_idle() && !is_launch_due) tried_launch = try_launch();
  return tried_launch;
}

/// Lets the work under way finish by `deadline`, and stops what does not. Incumbents get longer.
void wind_down(EntryTuning& tuning, double deadline) {
  WorkerPool& pool = tuning.pool();
  const auto awaits_incumbents = [&] {
    return (tuning.task().has_named_shapes() || tuning.seconds() < tuning.setup().until) &&
           !untimed_incumbents(tuning).empty();
  };
  while (!pool.is_idle() && (tuning.seconds() < deadline || awaits_incumbents())) tuning.advance();
  pool.drop_waiting();
  // A worker that is stopped takes about this long to come back.
  for (const double end = now() + 1; !pool.is_idle() && now() < end;) tuning.advance();
  pool.cancel();
}

/// Until it is time for the finals. False if it ran out of candidates first, or had no time at all.
bool search(EntryTuning& tuning) {
  tuning.set_phase("");
  const WorkerPool& pool = tuning.pool();
  const EntrySetup& setup = tuning.setup();
  for (const Proposal& incumbent : untimed_incumbents(tuning))
    tuning.submit(incumbent, Need::builder);

  const double start = now();
  double launch_seconds = 0;
  double finals_begin = setup.until;
  bool has_searched = false;
  for (double next_plan = 0;; has_searched = true) {
    const double before = now();
    if (before >= next_plan) {
      finals_begin = setup.until - plan_finals(tuning).seconds;
      next_plan = now() + std::max(0.2, 20 * (now() - before));
    }
    if (tuning.seconds() + pool.seconds_for_program() > finals_begin) break;
    const bool tried_launch =
        keep_busy(tuning, !pool.takes_turns() || launch_seconds <= built_share * (before - start));
    if (pool.is_idle()) return false;
    tuning.advance();
    if (tried_launch) launch_seconds += now() - before;
  }
  wind_down(tuning, finals_begin);
  return has_searched;
}

/// The search's best, and whatever another tuning has made the choice since this one began.
std::vector<Candidate> find_finalists(EntryTuning& tuning, profile::Library& library,
                                      double limit) {
  const double until = tuning.setup().until;
  std::vector<Candidate> finalists;
  // Building them often takes less than it might, and the search gets the rest.
  for (bool goes_on = true; goes_on;) {
    goes_on = search(tuning);
    finalists = build_finalists(tuning, plan_finals(tuning).finalists, (until + limit) / 2);
    goes_on =
        goes_on && tuning.seconds() + plan_finals(tuning).seconds + min_search_seconds < until;
  }
  for (const Sizes& sizes : tuning.task().shapes) {
    const Candidate choice = present_choice(tuning.task(), sizes, library);
    if (!contains(tuning.setup().incumbents, choice) && finalists.size() < profile::max_candidates)
      index_in(finalists, choice);
  }
  return finalists;
}

/// With no `limit`, the winners are known to hold.
EntryResult conclude(EntryTuning& tuning, bool is_complete, std::optional<double> limit) {
  for (;;) {
    Finals finals = collect_finals(tuning, !is_complete);
    Fit fit = fit_entry(tuning.task(), tuning.device(), finals);
    if (limit && !verify_winners(tuning, fit.entry, *limit)) continue;
    if (is_complete && should_generalize(tuning.task(), fit, tuning.setup().prior_shapes)) {
      const Template& tmpl = *tuning.task().tmpl;
      fit.entry.covers = profile::full_coverage(tmpl);
      if (tmpl.steady_up_to != Sizes()) fit.entry.uncovered = {tmpl.all_sizes(), tmpl.steady_up_to};
    }
    const std::vector<Measurement>& all = tuning.history().measurements;
    const double seconds = all.empty() ? 0 : std::max(all.back().at - tuning.setup().from, 0.0);
    return {tuning.task(),     tuning.search().trials(), tuning.improvements(),
            std::move(finals), std::move(fit),           seconds,
            is_complete};
  }
}

[[noreturn]] void give_up(const EntryTuning& tuning) {
  const std::vector<Measurement>& all = tuning.history().measurements;
  const auto first = std::find_if(
      all.begin(), all.end(), [](const Measurement& each) { return !each.reply.failure.empty(); });
  throw NothingWorks(fmt::format("no candidate of {} works; the first failed because {}",
                                 tuning.task().name(),
                                 first == all.end() ? "it was never timed" : first->reply.failure));
}

EntryResult search_and_compare(EntryTuning& tuning, Journal& journal, profile::Library& library,
                               double limit) {
  if (tuning.history().finalists) {
    build_finalists(tuning, *tuning.history().finalists, INFINITY);
  } else {
    journal.name_finalists(tuning.task(), find_finalists(tuning, library, limit));
  }
  compare_finalists(tuning, limit);
  EntryResult result = conclude(tuning, true, limit);
  if (result.fit.entry.shapes.empty()) give_up(tuning);
  return result;
}

/// A second interrupt stops this too.
EntryResult keep_best_so_far(EntryTuning& tuning) {
  support::ignore_closed_pipes();
  say("Checking the best so far; interrupt again to stop at once.");
  tuning.pool().cancel();
  // Some launchers send their signal twice.
  std::this_thread::sleep_for(std::chrono::milliseconds(50));
  support::forget_interrupt();
  const double limit = tuning.seconds() + seconds_to_compare_quickly;
  compare_quickly(tuning, limit);
  return conclude(tuning, false, limit);
}

EntryResult dated(EntryResult result, uint64_t seed) {
  result.fit.entry.made =
      fmt::format("{:%Y-%m-%d}: {} candidates on {} shapes in {:.0f} s, seed {}",
                  fmt::gmtime(std::time(nullptr)), count_tried(result.trials),
                  result.fit.entry.shapes.size(), result.seconds, seed);
  return result;
}

}  // namespace

EntrySetup setup_for(const Task& task, profile::Library& library, double from, double until) {
  EntrySetup setup{task.shapes, task.calls, task.weights, {}, 0, from, until};
  for (const Sizes& sizes : task.shapes)
    setup.incumbents.push_back(present_choice(task, sizes, library));
  for (const profile::Profile* profile : library.profiles()) {
    const profile::Entry* own = profile->find_entry(task.empty_entry());
    // An entry with no pattern was timed on the first.
    if (own == nullptr && task.pattern == task.tmpl->pattern_names().front())
      own = profile->find_entry(task.tmpl->name, task.dtype, task.precision);
    if (setup.prior_shapes == 0 && own != nullptr) setup.prior_shapes = fitted_shapes(*own);
  }
  return setup;
}

EntryResult tune_entry(const Task& task, Resources resources, profile::Library& library,
                       const std::vector<const profile::Entry*>& related, double limit,
                       uint64_t seed) {
  EntryTuning tuning(task, resources, seed);
  if (tuning.history().is_saved) {
    tuning.finish("done before");
    return dated(conclude(tuning, true, std::nullopt), seed);
  }
  // The programs of an earlier run must be built again, which the budget has no room for.
  limit = std::max(limit, tuning.seconds() + plan_finals(tuning).seconds);
  suggest_starts(tuning.search(), tuning.task(), tuning.device(), related);
  EntryResult result;
  try {
    result = search_and_compare(tuning, resources.journal, library, limit);
  } catch (const Interrupted&) {
    result = keep_best_so_far(tuning);
  }
  tuning.finish(result.is_complete ? "" : "interrupted");
  return dated(std::move(result), seed);
}

}  // namespace tilewright::tuner
