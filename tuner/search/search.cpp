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
constexpr int launch_attempts = 30;

/// The most timed programs, and the most under way, that a surrogate is fitted to.
constexpr size_t max_examples = 256;
constexpr size_t max_under_way = 64;
/// A timing on a shape at this distance is doubted by half.
constexpr double doubtful_distance = 4;

// How many untried programs are rated for one proposal.
constexpr int rated_samples = 60;
constexpr int rated_mutants = 100;
/// Mutants of the best so far of those rated.
constexpr int rated_refinements = 40;
/// How many candidates may be looked at to find each.
constexpr int effort_per_rating = 6;
/// Until a variant has this many programs, its search keeps nearer to the best of them.
constexpr double programs_to_roam = 60;
/// How many candidates are looked at before a space counts as used up.
constexpr double last_effort = 20'000;

constexpr size_t max_leaders = 16;

/// Each is taken with this chance, if none before it was.
const Trial& pick_leader(const std::vector<const Trial*>& leaders, double chance, Random& random) {
  for (const Trial* leader : leaders) {
    if (uniform(random) < chance) return *leader;
  }
  return *leaders.front();
}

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
  for (const kernels::Variant& variant : task.tmpl->variants)
    variant_stats_[variant.name].best.resize(shapes_.size());
  variant_stats_[task.tmpl->reference.name].best.resize(shapes_.size());  // It may be an incumbent.
  for (const Sizes& from : shapes_) {
    alignments_.push_back(alignment_class(*task.tmpl, from, task.dtype));
    std::vector<double>& distances = distances_.emplace_back();
    for (const Sizes& to : shapes_) distances.push_back(profile::distance(from, to));
    std::vector<size_t>& order = nearest_.emplace_back(shapes_.size());
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(),
                     [&](size_t a, size_t b) { return distances[a] < distances[b]; });
  }
}

Trial& Search::trial_of(const Candidate& candidate) {
  const auto [found, added] = trial_by_name_.try_emplace(to_string(candidate), trials_.size());
  if (added) {
    trials_.push_back({candidate, std::vector<double>(shapes_.size())});
    VariantStats& stats = variant_stats_[candidate.variant];
    const auto [program, is_new_program] =
        programs_.try_emplace(space_.program_key(candidate), stats.programs.size());
    if (is_new_program) stats.programs.emplace_back();
    stats.programs[program->second].push_back(found->second);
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
  const VariantStats& stats = variant_stats_.at(variant);
  for (const size_t other : nearest_[shape]) {
    if (stats.best[other] > 0) return other;
  }
  return std::nullopt;
}

/// The share of the best speed that a variant may yet reach. One of which few programs were tried
/// has the benefit of the doubt.
double Search::potential(const std::string& variant, size_t shape) const {
  const VariantStats& stats = variant_stats_.at(variant);
  if (stats.programs.empty()) return 1;
  const std::optional<size_t> timed = nearest_timed(variant, shape);
  const double reached = timed ? best_[*timed] / stats.best[*timed] : 0;
  return std::min(reached + 0.7 / std::sqrt(1 + stats.programs.size()), 1.0);
}

const std::string& Search::pick_variant(size_t shape) {
  std::vector<double> weights;
  for (const std::string& variant : space_.variants())
    weights.push_back(std::pow(potential(variant, shape), 12));
  std::partial_sum(weights.begin(), weights.end(), weights.begin());
  return space_.variants()[draw(weights, random_)];
}

/// The best launch of each of the variant's fastest programs on the shape, the fastest first.
std::vector<const Trial*> Search::leaders(size_t shape, const std::string& variant) const {
  std::vector<const Trial*> found;
  for (const std::vector<size_t>& program : variant_stats_.at(variant).programs) {
    const Trial& best = trials_[std::ranges::max(
        program, {}, [&](size_t trial) { return share(trials_[trial], shape); })];
    if (best.time(shape) > 0) found.push_back(&best);
  }
  const size_t count = std::min(found.size(), max_leaders);
  std::ranges::partial_sort(
      found, found.begin() + std::ptrdiff_t(count), {},
      [&](const Trial* trial) { return std::pair(trial->time(shape), trial); });
  found.resize(count);
  return found;
}

/// What one program's trials say of the shape: its best share there, or else on the nearest shape
/// that it was timed on. Nothing if it is still under way.
std::optional<Surrogate::Example> Search::example_of(const std::vector<size_t>& trials,
                                                     size_t shape) const {
  const Trial& first = trials_[trials.front()];
  for (const size_t other : nearest_[shape]) {
    double best = 0;
    for (const size_t trial : trials) best = std::max(best, share(trials_[trial], other));
    const double distance = distances_[shape][other];
    if (best > 0)
      return {{&first.candidate.parameters, best, distance / (distance + doubtful_distance)}};
  }
  if (first.failure.empty()) return std::nullopt;
  return {{&first.candidate.parameters}};
}

/// Of too many programs, it takes the latest, and the best of the others.
const Surrogate& Search::fit_surrogate(size_t shape, const std::string& variant) {
  VariantStats& stats = variant_stats_.at(variant);
  std::vector<Surrogate::Example> examples;
  std::vector<const Parameters*> under_way;
  for (auto program = stats.programs.rbegin(); program != stats.programs.rend(); ++program) {
    if (const auto example = example_of(*program, shape)) {
      examples.push_back(*example);
    } else if (under_way.size() < max_under_way) {
      under_way.push_back(&trials_[program->front()].candidate.parameters);
    }
  }
  if (examples.size() > max_examples) {
    const auto worth = [](const Surrogate::Example& each) { return each.speed * (1 - each.doubt); };
    std::ranges::stable_sort(std::span(examples).subspan(max_examples / 2), std::greater(), worth);
    examples.resize(max_examples);
  }
  if (!stats.surrogate) stats.surrogate.emplace(space_.parameters(variant));
  stats.surrogate->fit(examples, under_way);
  return *stats.surrogate;
}

/// Nothing if the variant has no timing yet, or if a short look finds no untried program.
std::optional<Candidate> Search::most_promising(size_t shape, const std::string& variant) {
  const std::optional<size_t> timed = nearest_timed(variant, shape);
  if (!timed) return std::nullopt;
  const std::vector<const Trial*> parents = leaders(*timed, variant);
  const Surrogate& surrogate = fit_surrogate(shape, variant);
  const Sizes& sizes = shapes_[shape];

  std::optional<Candidate> chosen;
  double highest = 0;
  std::set<std::string> seen;
  // `next` offers a candidate, and takes what that cost from the effort.
  const auto rate = [&](int count, const auto& next) {
    for (int effort = count * effort_per_rating; count > 0 && effort > 0;) {
      std::optional<Candidate> candidate = next(effort);
      if (!candidate) continue;
      std::string key = space_.program_key(*candidate);
      if (programs_.contains(key) || !seen.insert(std::move(key)).second) continue;
      --count;
      const double gain = surrogate.expected_gain(candidate->parameters);
      if (chosen && gain <= highest) continue;
      chosen = std::move(candidate);
      highest = gain;
    }
  };
  const auto mutant = [&](const Candidate& parent, int& effort) -> std::optional<Candidate> {
    --effort;
    Candidate child = space_.mutate(parent, true, random_);
    if (!space_.is_valid(child) || !space_.fits(child, sizes)) return std::nullopt;
    return child;
  };

  const double roaming = std::min(
      static_cast<double>(variant_stats_.at(variant).programs.size()) / programs_to_roam, 1.0);
  rate(uniform(random_) < roaming ? rated_samples : 0, [&](int& effort) {
    return space_.sample_valid(parents.front()->candidate, sizes, random_, effort);
  });
  rate(rated_mutants,
       [&](int& effort) { return mutant(pick_leader(parents, 0.3, random_).candidate, effort); });
  rate(chosen ? static_cast<int>(roaming * rated_refinements) : 0,
       [&](int& effort) { return mutant(*chosen, effort); });
  return chosen;
}

std::optional<Candidate> Search::any_untried(size_t shape, const std::string& variant) {
  // In a small space, enough draws to be nearly sure of meeting the last program.
  int effort = static_cast<int>(std::min(30 * space_.combinations(variant, true), last_effort));
  while (effort > 0) {
    auto found =
        space_.sample_valid(space_.sample(variant, random_), shapes_[shape], random_, effort);
    if (found && !programs_.contains(space_.program_key(*found))) return found;
  }
  return std::nullopt;
}

std::optional<Candidate> Search::next_program(size_t shape, const std::string& variant) {
  VariantStats& stats = variant_stats_[variant];
  const size_t kind = space_.depends_on_sizes(variant) ? shape : 0;
  if (stats.used_up.contains(kind)) return std::nullopt;
  std::optional<Candidate> found = most_promising(shape, variant);
  if (!found) found = any_untried(shape, variant);
  if (!found) stats.used_up.insert(kind);
  return found;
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
  std::optional<Candidate> child = next_program(shape, pick_variant(shape));
  for (const std::string& variant : space_.variants()) {
    if (!child) child = next_program(shape, variant);
  }
  if (child) return introduce(*child, shape);
  // Constraints on the sizes may leave other shapes candidates that this one cannot run.
  for (const std::string& variant : space_.variants()) {
    if (!space_.depends_on_sizes(variant)) continue;
    for (const size_t other : nearest_[shape]) {
      if (const auto found = next_program(other, variant)) return introduce(*found, other);
    }
  }
  return std::nullopt;
}

std::optional<Proposal> Search::propose_built() {
  for (int attempt = 0; attempt < launch_attempts; ++attempt) {
    const size_t shape = draw(weights_, random_);
    const std::string& variant = pick_variant(shape);
    if (space_.combinations(variant, false) == 1) continue;
    const std::vector<const Trial*> parents = leaders(shape, variant);
    if (parents.empty()) continue;
    const Trial parent = pick_leader(parents, 0.5, random_);
    if (share(parent, shape) < decent) continue;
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
  // Where valid candidates are too rare to be drawn, they may still lie near a new leader.
  VariantStats& stats = variant_stats_.at(trial.candidate.variant);
  if (std::ranges::any_of(proposal.shapes,
                          [&](size_t shape) { return trial.time(shape) == stats.best[shape]; }))
    stats.used_up.clear();
  spreading_.push_back(&trial - trials_.data());
}

void Search::reject(const Candidate& candidate, const std::string& reason) {
  trial_of(candidate).failure = reason;
  std::fill(best_.begin(), best_.end(), 0);
  for (auto& [variant, stats] : variant_stats_) stats.best.assign(shapes_.size(), 0);
  for (const Trial& trial : trials_) note_best(trial);
}

}  // namespace tilewright::tuner
