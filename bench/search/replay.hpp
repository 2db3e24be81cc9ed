// Running searches on a recording, with no device.
#pragma once

#include <array>

#include "bench/search/recording.hpp"

namespace bench {

/// The numbers of evaluations after which a search is judged.
inline constexpr std::array milestones{50, 100, 220};

/// An evaluation is a timing of one candidate on the shape, or its failure.
struct Outcome {
  /// What it spent until it had reached the goal: evaluations, and the programs that they needed.
  double evaluations = 0;
  double programs = 0;
  /// At each milestone, the best speed that it had found, as a share of the optimum.
  std::array<double, milestones.size()> shares{};

  void add(const Outcome& other, double weight);
};

enum class Strategy {
  /// Draws from all the candidates alike, and never times one launch twice.
  random,
  /// tune's search, knowing nothing but the parameters' values.
  cold,
  /// tune's search, from the untuned choices, as it starts on a device with no profile.
  warm,
};

/// The mean over seeds from 0 on, on one shape. `goal` is a share of the best speed.
Outcome replay(const Recording& recording, size_t shape, Strategy strategy, double goal, int seeds);

}  // namespace bench
