#include "tuner/search/fitting.hpp"

#include <algorithm>
#include <cmath>

#include "profile/selector.hpp"
#include "tuner/search/step_fitting.hpp"

namespace tilewright::tuner {
namespace {

using profile::Entry;
/// For each shape, each candidate's speed as a share of the best; 0 where it may not be used.
using RelativeSpeeds = std::vector<std::vector<double>>;

constexpr size_t max_kept = 20;
constexpr size_t min_shapes_to_generalize = 8;
constexpr size_t folds = 8;

std::vector<double> to_shares(std::vector<double> times) {
  double best = INFINITY;
  for (const double time : times) best = time > 0 ? std::min(best, time) : best;
  for (double& time : times) time = time > 0 ? best / time : 0;
  return times;
}

/// Adds to `chosen`, up to `limit`, until every shape has a candidate within `slack` of its best.
void cover(const RelativeSpeeds& shares, double slack, size_t limit, std::vector<size_t>& chosen) {
  std::vector<double> reached(shares.size());
  while (chosen.size() < limit) {
    std::vector<double> gains(shares.front().size());
    for (size_t shape = 0; shape < shares.size(); ++shape) {
      for (size_t at = 0; at < gains.size(); ++at)
        gains[at] += std::max(std::min(shares[shape][at], 1 - slack) - reached[shape], 0.0);
    }
    for (const size_t at : chosen) gains[at] = 0;
    const size_t next = std::max_element(gains.begin(), gains.end()) - gains.begin();
    if (gains[next] == 0) return;
    chosen.push_back(next);
    for (size_t shape = 0; shape < shares.size(); ++shape)
      reached[shape] = std::max(reached[shape], shares[shape][next]);
  }
}

/// Leaves out whatever does not clearly beat the incumbent.
RelativeSpeeds eligible_shares(const Finals& finals, double noise) {
  RelativeSpeeds shares;
  for (size_t shape = 0; shape < finals.microseconds.size(); ++shape) {
    std::vector<double> times = finals.microseconds[shape];
    const size_t incumbent = finals.incumbents[shape];
    for (size_t at = 0; at < times.size(); ++at) {
      if (at != incumbent && times[incumbent] > 0 && times[at] > (1 - noise) * times[incumbent])
        times[at] = 0;
    }
    shares.push_back(to_shares(times));
  }
  return shares;
}

/// The time of the selector's choice for each of the entry's shapes, when fitted without it.
std::vector<double> cross_validate(const Template& tmpl, const Entry& entry,
                                   const DeviceInfo& device) {
  std::vector<double> times(entry.shapes.size());
  for (size_t fold = 0; fold < folds; ++fold) {
    Entry rest = entry;
    rest.shapes.clear();
    for (size_t at = 0; at < times.size(); ++at) {
      if (at % folds != fold) rest.shapes.push_back(entry.shapes[at]);
    }
    const profile::CandidateSelector selector(
        tmpl, rest, {entry.candidates.begin(), entry.candidates.end()}, device);
    for (size_t at = fold; at < times.size(); at += folds) {
      const std::vector<double>& measured = entry.shapes[at].microseconds;
      const double time = measured[selector.rank(entry.shapes[at].sizes).front()];
      times[at] = time > 0 ? time : *std::max_element(measured.begin(), measured.end());
    }
  }
  return times;
}

double mean_ratio(const std::vector<double>& numerators, const std::vector<double>& denominators) {
  double logs = 0;
  for (size_t at = 0; at < numerators.size(); ++at)
    logs += std::log(numerators[at] / denominators[at]);
  return std::exp(logs / static_cast<double>(numerators.size()));
}

void choose_selector(Fit& fit, const Template& tmpl, const DeviceInfo& device,
                     const std::vector<double>& bests, const std::vector<double>& befores) {
  Entry trial = fit.entry;
  for (const profile::SelectorSpec& spec :
       {profile::SelectorSpec{"nearest"}, {"effort", 0}, {"effort", 3}, {"effort", 8}}) {
    trial.selector = spec;
    const std::vector<double> times = cross_validate(tmpl, trial, device);
    if (mean_ratio(bests, times) <= fit.share_of_best) continue;
    fit.entry.selector = spec;
    fit.share_of_best = mean_ratio(bests, times);
    fit.share_of_incumbent = mean_ratio(befores, times);
  }
}

}  // namespace

double noise_of(const DeviceInfo& device) { return device.is_cpu ? 0.04 : 0.015; }

std::vector<Candidate> pick_finalists(const std::vector<Trial>& trials, size_t count) {
  if (trials.empty()) return {};
  RelativeSpeeds shares;
  for (size_t shape = 0; shape < trials.front().microseconds.size(); ++shape) {
    std::vector<double> times;
    times.reserve(trials.size());
    for (const Trial& trial : trials)
      times.push_back(trial.failure.empty() ? trial.microseconds[shape] : 0);
    shares.push_back(to_shares(times));
  }
  std::vector<size_t> chosen;
  for (size_t before = count; chosen.size() != before;) {
    before = chosen.size();
    cover(shares, 0.01, count, chosen);
  }
  std::vector<Candidate> finalists;
  finalists.reserve(chosen.size());
  for (const size_t at : chosen) finalists.push_back(trials[at].candidate);
  return finalists;
}

Fit fit_entry(const Task& task, const DeviceInfo& device, const Finals& finals) {
  if (!task.formula.empty()) return fit_steps(task, device, finals);
  const RelativeSpeeds shares = eligible_shares(finals, noise_of(device));
  std::vector<size_t> kept;
  cover(shares, noise_of(device), max_kept, kept);

  Fit fit{task.empty_entry()};
  std::vector<double> bests;
  std::vector<double> befores;
  std::vector<size_t> timed;
  for (size_t shape = 0; shape < shares.size(); ++shape) {
    const std::vector<double>& share = shares[shape];
    const size_t best = std::max_element(share.begin(), share.end()) - share.begin();
    if (share[best] == 0) continue;
    const auto by_share = [&](size_t a, size_t b) { return share[a] < share[b]; };
    // The limit gives way where none that is kept is as good as the incumbent.
    if (share[*std::max_element(kept.begin(), kept.end(), by_share)] == 0) kept.push_back(best);
    const size_t winner = std::max_element(kept.begin(), kept.end(), by_share) - kept.begin();
    fit.entry.shapes.push_back({task.shapes[shape], winner});
    timed.push_back(shape);
    const std::vector<double>& times = finals.microseconds[shape];
    bests.push_back(times[best] * to_shares(times)[best]);
    befores.push_back(times[finals.incumbents[shape]] > 0 ? times[finals.incumbents[shape]]
                                                          : times[best]);
  }
  for (const size_t at : kept) {
    fit.entry.candidates.push_back(finals.candidates[at]);
    for (size_t row = 0; row < timed.size(); ++row)
      fit.entry.shapes[row].microseconds.push_back(finals.microseconds[timed[row]][at]);
  }
  for (size_t at = 0; at < finals.candidates.size(); ++at) {
    const bool ran = std::any_of(timed.begin(), timed.end(),
                                 [&](size_t shape) { return finals.microseconds[shape][at] > 0; });
    if (ran && !contains(kept, at)) fit.entry.runners_up.push_back(finals.candidates[at]);
  }
  fit.entry.kernels = task.tmpl->fingerprint_of(fit.entry.candidates);
  if (timed.size() >= min_shapes_to_generalize)
    choose_selector(fit, *task.tmpl, device, bests, befores);
  return fit;
}

bool should_generalize(const Task& task, const Fit& fit, size_t prior_shapes) {
  // The shapes that a user declares stand for all the others, however few they are.
  if (task.tmpl->declaration) return task.is_broad && fit.entry.shapes.size() >= prior_shapes;
  // An earlier entry's winners on these very shapes say nothing about its predictions; what does is
  // that its candidates competed here, and that this fit rests on no fewer shapes.
  return task.is_broad &&
         fit.entry.shapes.size() >= std::max(min_shapes_to_generalize, prior_shapes) &&
         (prior_shapes > 0 || fit.share_of_incumbent >= 0.99);
}

}  // namespace tilewright::tuner
