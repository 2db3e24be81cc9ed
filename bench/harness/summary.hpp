/// The few figures that sum up a run.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bench/harness/results.hpp"

namespace bench {

struct Figure {
  std::string name;
  double value = 0;
  /// None for the figures of scans and functors.
  std::optional<Mode> mode{};
};

std::vector<Figure> summarize(const Results& results);
void print_summary(const std::vector<Figure>& figures);

}  // namespace bench
