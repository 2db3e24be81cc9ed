/// The few figures that sum up a run, beside the project's targets.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bench/harness/results.hpp"

namespace bench {

struct Figure {
  std::string name;
  double value = 0;
  std::optional<double> target{};
  bool lower_is_better = false;
  /// None for the figures of scans and functors.
  std::optional<Mode> mode{};

  bool met() const { return lower_is_better ? value <= *target : value >= *target; }
};

std::vector<Figure> summarize(const Results& results);
void print_summary(const std::vector<Figure>& figures);

}  // namespace bench
