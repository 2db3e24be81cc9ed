#include "tuner/search/search.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "profile/selector.hpp"

namespace tilewright::tuner {
namespace {

// Shares of the best speed on a shape.
constexpr double promising = 0.96;
constexpr double decent = 0.75;

constexpr size_t screening_shapes = 6;
constexpr size_t max_mutants = 24;
constexpr int attempts = 300;

/// An index, drawn by the weights whose running sums these are.
size_t draw(const std::vector<double>& sums, Random& random) {
  return std::lower_bound(sums.begin(), sums.end(), uniform(random) * sums.back()) - sums.begin();
}

}  // namespace

size_t count_tried(const std::vector<Trial>& trials) {
  return std::count_if(trials.begin(), trials.end(), [](const Trial& trial) {
    return !trial.failure.empty() ||
           std::any_of(trial.microseconds.begin(), trial.microseconds.end(),
                       [](double time) { return time > 0; });
  });
}

size_t count_rejected(const std::vector<Trial>& trials) {
  return std::count_if(trials.begin(), trials.end(),
                       [](const Trial& trial) { return !trial.failure.empty(); });
}

Search::Search(const Task& task, const DeviceInfo& device, uint64_t seed)
    : shapes_(task.shapes), space_(task, device), random_(seed), best_(shapes_.size()) {
  for (size_t shape = 0; shape < shapes_.size(); ++shape) weights_.push_back(task.weight(shape));
  std::partial_sum(weights_.begin(), weights_.end(), weights_.begin());
  for (const Sizes& from : shapes_) {
    alignments_.push_back(alignment_class(*task.tmpl, from, task.dtype));
    std::vector<size_t>& order = nearest_.emplace_back(shapes_.size());
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(), [&](size_t a, size_t b) {
      return profile::distance(from, shapes_[a]) < profile::distance(from, shapes_[b]);
    });
  }
}

Trial& Search::trial_of(const Candidate& candidate) {
  const auto [found, added] = trial_by_name_.try_emplace(to_string(candidate), trials_.size());
  if (added) {
    trials_.push_back({candidate, std::vector<double>(shapes_.size())});
    const auto [program, is_new_program] =
        programs_.try_emplace(space_.program_key(candidate), programs_.size());
    program_of_.push_back(program->second);
    VariantStats& stats = variant_stats_[candidate.variant];
    stats.best.resize(shapes_.size());
    stats.programs += is_new_program ? 1 : 0;
  }
  return trials_[found->second];
}

const Trial* Search::find(const Candidate& candidate) const {
  const auto found = trial_by_name_.find(to_string(candidate));
  return found == trial_by_name_.end() ? nullptr : &trials_[found->second];
}

bool Search::is_rejected(const Candidate& candidate) const {
  const Trial* const trial = find(candidate);
  return trial != nullptr && !trial->failure.empty();
}

bool Search::is_new(const Candidate& candidate) const {
  return space_.is_valid(candidate) && !trial_by_name_.contains(to_string(candidate));
}

/// The trial's speed as a share of the best; 0 if it is unknown.
double Search::share(const Trial& trial, size_t shape) const {
  const double time = trial.microseconds[shape];
  return time > 0 && trial.failure.empty() ? best_[shape] / time : 0;
}

void Search::suggest(const Candidate& candidate, const Sizes& near) {
  const auto closest =
      std::min_element(shapes_.begin(), shapes_.end(), [&](const Sizes& a, const Sizes& b) {
        return profile::distance(near, a) < profile::distance(near, b);
      });
  suggestions_.emplace_back(candidate, closest - shapes_.begin());
}

void Search::note_best(const Trial& trial) {
  for (std::vector<double>* best : {&best_, &variant_stats_[trial.candidate.variant].best}) {
    for (size_t shape = 0; shape < shapes_.size(); ++shape) {
      const double time = trial.time(shape);
      if (time > 0 && ((*best)[shape] == 0 || time < (*best)[shape])) (*best)[shape] = time;
    }
  }
}

/// The shape most like this one on which the variant has a time.
std::optional<size_t> Search::nearest_timed(const std::string& variant, size_t shape) const {
  const auto stats = variant_stats_.find(variant);
  if (stats == variant_stats_.end()) return std::nullopt;
  for (const size_t other : nearest_[shape]) {
    if (stats->second.best[other] > 0) return other;
  }
  return std::nullopt;
}

/// The share of the best speed that a variant may yet reach. One of which few programs were tried
/// has the benefit of the doubt.
double Search::potential(const std::string& variant, size_t shape) const {
  const auto stats = variant_stats_.find(variant);
  if (stats == variant_stats_.end()) return 1;
  const std::optional<size_t> timed = nearest_timed(variant, shape);
  const double reached = timed ? best_[*timed] / stats->second.best[*timed] : 0;
  return std::min(reached + 0.7 / std::sqrt(1 + stats->second.programs), 1.0);
}

const std::string& Search::pick_variant(size_t shape) {
  std::vector<double> weights;
  for (const std::string& variant : space_.variants())
    weights.push_back(std::pow(potential(variant, shape), 12));
  std::partial_sum(weights.begin(), weights.end(), weights.begin());
  return space_.variants()[draw(weights, random_)];
}

/// The best launch of one of the variant's fastest programs on the shape, each half as likely as
/// the one before.
const Trial* Search::pick_parent(size_t shape, const std::string& variant) {
  std::vector<const Trial*> ranked;
  for (const Trial& trial : trials_) {
    if (share(trial, shape) > 0 && trial.candidate.variant == variant) ranked.push_back(&trial);
  }
  std::stable_sort(ranked.begin(), ranked.end(), [&](const Trial* a, const Trial* b) {
    return share(*a, shape) > share(*b, shape);
  });
  std::set<size_t> passed;
  for (const Trial* trial : ranked) {
    if (!passed.insert(program_of_[trial - trials_.data()]).second) continue;
    if (random_() % 2 == 0) return trial;
  }
  return ranked.empty() ? nullptr : ranked.front();
}

Search::ValueScores Search::value_scores(size_t shape, const std::string& variant) const {
  struct Mean {
    double sum = 0;
    double weight = 0;
  };
  std::map<std::pair<std::string, int64_t>, Mean> means;
  Mean overall;
  // The best share here, and anywhere.
  std::vector<std::pair<double, double>> programs(programs_.size());
  for (size_t at = 0; at < trials_.size(); ++at) {
    auto& [here, anywhere] = programs[program_of_[at]];
    here = std::max(here, share(trials_[at], shape));
    for (size_t each = 0; each < shapes_.size(); ++each)
      anywhere = std::max(anywhere, share(trials_[at], each));
  }
  // Each program counts once, however many ways it was launched.
  for (size_t at = 0, next_program = 0; at < trials_.size(); ++at) {
    if (program_of_[at] < next_program) continue;
    const Trial& trial = trials_[at];
    const auto [here, anywhere] = programs[next_program++];
    if (trial.candidate.variant != variant) continue;
    if (anywhere == 0 && trial.failure.empty()) continue;  // Still on its way.
    const double weight = here > 0 ? 1 : 0.2;
    const double score = weight * std::pow(here > 0 ? here : anywhere, 3);
    overall = {overall.sum + score, overall.weight + weight};
    for (const auto& value : trial.candidate.parameters)
      means[value] = {means[value].sum + score, means[value].weight + weight};
  }
  // Relative to the average, towards which a value that was seldom tried is drawn.
  const double average = overall.sum / std::max(overall.weight, 1e-9);
  ValueScores result;
  for (const auto& [value, mean] : means)
    result[value] = (mean.sum + average) / (mean.weight + 1) - average;
  return result;
}

std::optional<Candidate> Search::best_mutant(size_t shape, const std::string& variant) {
  const Trial* const parent = pick_parent(nearest_timed(variant, shape).value_or(shape), variant);
  const bool explores = parent == nullptr || random_() % 12 == 0;
  const ValueScores scores = value_scores(shape, variant);
  std::optional<Candidate> chosen;
  double highest = 0;
  size_t mutants = 0;
  for (int attempt = 0; attempt < attempts && mutants < max_mutants; ++attempt) {
    Candidate child = explores || attempt > attempts / 2
                          ? space_.sample(variant, random_)
                          : space_.mutate(parent->candidate, true, random_);
    if (programs_.contains(space_.program_key(child)) || !space_.is_valid(child) ||
        !space_.fits(child, shapes_[shape]))
      continue;
    ++mutants;
    double score = 0.25 * uniform(random_);
    for (const auto& value : child.parameters) {
      if (const auto found = scores.find(value); found != scores.end()) score += found->second;
    }
    if (!chosen || score > highest) {
      chosen = std::move(child);
      highest = score;
    }
  }
  return chosen;
}

/// The first look at a candidate needs one program only.
Proposal Search::introduce(const Candidate& candidate, size_t shape) {
  Proposal proposal{trial_of(candidate).candidate, {}};
  for (const size_t other : nearest_[shape]) {
    const bool alike =
        alignments_[other] == alignments_[shape] && space_.fits(candidate, shapes_[other]);
    if (alike && proposal.shapes.size() < screening_shapes) proposal.shapes.push_back(other);
  }
  return proposal;
}

/// The shapes not yet timed whose nearest timed shape went decently.
std::vector<size_t> Search::worth_spreading_to(const Trial& trial) const {
  std::vector<size_t> shapes;
  bool is_promising = false;
  for (size_t shape = 0; shape < shapes_.size(); ++shape) {
    is_promising = is_promising || share(trial, shape) >= promising;
    if (trial.microseconds[shape] > 0 || !space_.fits(trial.candidate, shapes_[shape])) continue;
    const auto close =
        nearest_[shape].begin() + std::min(nearest_[shape].size(), 2 * screening_shapes);
    const auto timed = std::find_if(nearest_[shape].begin(), close,
                                    [&](size_t other) { return trial.microseconds[other] > 0; });
    if (timed != close && share(trial, *timed) >= decent) shapes.push_back(shape);
  }
  return is_promising ? shapes : std::vector<size_t>{};
}

std::optional<Proposal> Search::propose() {
  while (!spreading_.empty()) {
    const Trial& trial = trials_[spreading_.front()];
    spreading_.pop_front();
    if (std::vector<size_t> shapes = worth_spreading_to(trial); !shapes.empty())
      return Proposal{trial.candidate, std::move(shapes)};
  }
  // Suggestions get two turns in three, so that many of them cannot take a short budget whole.
  const size_t turn = turn_++;
  while (turn % 3 != 2 && !suggestions_.empty()) {
    const auto [candidate, shape] = suggestions_.front();
    suggestions_.pop_front();
    const bool is_outrun =
        nearest_timed(candidate.variant, shape) && potential(candidate.variant, shape) < decent;
    if (is_new(candidate) && !is_outrun && space_.fits(candidate, shapes_[shape]))
      return introduce(candidate, shape);
  }
  const size_t shape = draw(weights_, random_);
  std::optional<Candidate> child = best_mutant(shape, pick_variant(shape));
  for (const std::string& variant : space_.variants()) {
    if (!child) child = best_mutant(shape, variant);
  }
  if (child) return introduce(*child, shape);
  // Constraints on the sizes may leave other shapes candidates that this one cannot run.
  for (const std::string& variant : space_.variants()) {
    if (!space_.depends_on_sizes(variant)) continue;
    for (const size_t other : nearest_[shape]) {
      if (const auto found = best_mutant(other, variant)) return introduce(*found, other);
    }
  }
  return std::nullopt;
}

std::optional<Proposal> Search::propose_built() {
  for (int attempt = 0; attempt < attempts / 10; ++attempt) {
    const size_t shape = draw(weights_, random_);
    const Trial* const found = pick_parent(shape, pick_variant(shape));
    if (found == nullptr || share(*found, shape) < decent) continue;
    const Trial parent = *found;
    const Candidate child = space_.mutate(parent.candidate, false, random_);
    if (!space_.is_valid(child) || launches_.contains(space_.launch_key(child, shapes_[shape])) ||
        space_.run_alike(child, parent.candidate, shapes_[shape]))
      continue;
    Trial& trial = trial_of(child);
    if (trial.microseconds[shape] > 0 || !trial.failure.empty()) continue;

    // Wherever the change makes no difference, the parent's time stands for the child's.
    Proposal proposal{child, {}};
    for (const size_t other : nearest_[shape]) {
      if (parent.microseconds[other] == 0 || trial.microseconds[other] > 0) continue;
      if (space_.run_alike(child, parent.candidate, shapes_[other])) {
        trial.microseconds[other] = parent.microseconds[other];
      } else if (share(parent, other) >= decent && proposal.shapes.size() < screening_shapes) {
        proposal.shapes.push_back(other);
      }
    }
    return proposal;
  }
  return std::nullopt;
}

void Search::record(const Proposal& proposal, const std::vector<double>& microseconds) {
  Trial& trial = trial_of(proposal.candidate);
  for (size_t at = 0; at < proposal.shapes.size(); ++at) {
    // The lesser of two timings is the less disturbed.
    double& time = trial.microseconds[proposal.shapes[at]];
    time = time > 0 ? std::min(time, microseconds[at]) : microseconds[at];
    launches_.insert(space_.launch_key(proposal.candidate, shapes_[proposal.shapes[at]]));
  }
  note_best(trial);
  spreading_.push_back(&trial - trials_.data());
}

void Search::reject(const Candidate& candidate, const std::string& reason) {
  trial_of(candidate).failure = reason;
  std::fill(best_.begin(), best_.end(), 0);
  for (auto& [variant, stats] : variant_stats_) stats.best.assign(shapes_.size(), 0);
  for (const Trial& trial : trials_) note_best(trial);
}

}  // namespace tilewright::tuner
