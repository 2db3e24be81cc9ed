/// The results, for programs.
#pragma once

#include <string>
#include <vector>

#include "bench/harness/results.hpp"
#include "bench/harness/summary.hpp"

namespace bench {

std::string json_report(const Results& results, const std::vector<Figure>& summary);

}  // namespace bench
