#include "profile/least_squares.hpp"

#include <algorithm>
#include <numeric>

namespace tilewright::profile {

// Coordinate descent on the normal equations. Stopping after a fixed number of sweeps is enough:
// what converges slowly is the share among columns that are alike, which barely moves the fit.
std::vector<double> nonnegative_least_squares(const std::vector<std::vector<double>>& rows,
                                              const std::vector<double>& targets) {
  constexpr int sweeps = 300;
  const size_t count = rows.front().size();
  std::vector<std::vector<double>> gram(count, std::vector<double>(count));
  std::vector<double> pull(count);
  for (size_t at = 0; at < rows.size(); ++at) {
    for (size_t i = 0; i < count; ++i) {
      pull[i] += rows[at][i] * targets[at];
      for (size_t j = 0; j < count; ++j) gram[i][j] += rows[at][i] * rows[at][j];
    }
  }
  std::vector<double> x(count);
  for (int sweep = 0; sweep < sweeps; ++sweep) {
    for (size_t i = 0; i < count; ++i) {
      if (gram[i][i] <= 0) continue;
      const double slope = pull[i] - std::inner_product(x.begin(), x.end(), gram[i].begin(), 0.0);
      x[i] = std::max(x[i] + slope / gram[i][i], 0.0);
    }
  }
  return x;
}

}  // namespace tilewright::profile
