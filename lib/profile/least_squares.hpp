// A small fitting routine.
#pragma once

#include <vector>

namespace tilewright::profile {

/// The x >= 0 that minimizes the sum of (rows[i] . x - targets[i])^2. Meant for a dozen unknowns.
std::vector<double> nonnegative_least_squares(const std::vector<std::vector<double>>& rows,
                                              const std::vector<double>& targets);

}  // namespace tilewright::profile
