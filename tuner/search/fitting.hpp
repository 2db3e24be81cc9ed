// From timings to a profile's entry. It knows no device and no clock.
#pragma once

#include "profile/profile.hpp"
#include "tuner/search/search.hpp"

namespace tilewright::tuner {

/// Relative differences in time that are smaller than this are noise.
double noise_of(const DeviceInfo& device);

/// At most `count` trials, each of which gains the most, over all shapes, on those before it.
/// When nothing more is gained it starts again among the rest, so that near misses get their
/// chance.
std::vector<Candidate> pick_finalists(const std::vector<Trial>& trials, size_t count);

/// The finalists, timed side by side.
struct Finals {
  std::vector<Candidate> candidates;
  /// For each shape, each candidate's time; 0 where there is none.
  std::vector<std::vector<double>> microseconds;
  /// For each shape, the candidate that look-up gave before.
  std::vector<size_t> incumbents;
  /// See `Reply`.
  size_t disturbed_shapes = 0;
  bool lacks_timer = false;
};

struct Fit {
  /// With a selector, and no coverage yet. Shapes that have no times are left out.
  profile::Entry entry;
  /// By cross-validation: the speed of the selector's choices on shapes that it has not seen, as a
  /// share of the best finalist's and of the incumbent's. Geometric means.
  double share_of_best = 0;
  double share_of_incumbent = 0;
};

/// Keeps few candidates that serve all the shapes, and the selector that predicts best among them.
/// A candidate takes a shape from its incumbent only if it is faster by more than noise.
Fit fit_entry(const Task& task, const DeviceInfo& device, const Finals& finals);

/// Whether the fit should speak for all sizes, in place of what look-up gives now: an entry that
/// was tuned on `prior_shapes` shapes, or with 0, the untuned choices.
bool should_generalize(const Task& task, const Fit& fit, size_t prior_shapes);

}  // namespace tilewright::tuner
