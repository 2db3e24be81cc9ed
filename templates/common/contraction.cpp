#include "templates/common/contraction.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "expression/elementwise.hpp"
#include "kernel/exercise.hpp"

namespace tilewright::kernels {
namespace {

/// Calls `use(own, depth, value)` for each element, in the order of memory.
template <class Use>
void visit(const HostFactor& factor, const Use& use) {
  const int64_t depth = std::ssize(factor.values) / factor.own;
  const double* value = factor.values.data();
  for (int64_t outer = 0; outer < (factor.along_depth ? factor.own : depth); ++outer) {
    for (int64_t inner = 0; inner < (factor.along_depth ? depth : factor.own); ++inner)
      use(factor.along_depth ? outer : inner, factor.along_depth ? inner : outer, *value++);
  }
}

}  // namespace

double contraction_tolerance(const Problem& problem, int64_t depth) {
  // Each of `depth` additions rounds a sum of about sqrt(depth), and the errors add up at random.
  const double sums =
      epsilon_of(expression::working_dtype(problem.dtype)) * static_cast<double>(depth);
  // TF32 has the digits of float16.
  const double last =
      epsilon_of(problem.precision == Precision::tf32 ? float16 : problem.dtype) * std::sqrt(depth);
  return 2 * (std::min(sums, 256 * last) + 4 * last);
}

bool is_contraction(const Problem& problem, const HostFactor& a, const HostFactor& b,
                    std::span<const double> result) {
  const int64_t depth = std::ssize(a.values) / a.own;
  std::minstd_rand random(b.own);
  std::vector<double> weights(b.own);
  for (double& weight : weights) weight = random() % 1024 < 512 ? -1 : 1;
  std::vector<double> projected(depth);
  visit(b, [&](int64_t j, int64_t k, double value) { projected[k] += value * weights[j]; });
  std::vector<double> expected(a.own);
  visit(a, [&](int64_t i, int64_t k, double value) { expected[i] += value * projected[k]; });

  const double tolerance = contraction_tolerance(problem, depth) * std::sqrt(b.own);
  const double modulus = std::ldexp(1, 8 * static_cast<int>(size_of(problem.dtype)));
  for (int64_t i = 0; i < a.own; ++i) {
    double found = 0;
    for (int64_t j = 0; j < b.own; ++j) found += result[i * b.own + j] * weights[j];
    double error = found - expected[i];
    if (is_integer(problem.dtype)) error = std::fmod(error, modulus);
    if (!(std::abs(error) <= tolerance)) return false;
  }
  return true;
}

}  // namespace tilewright::kernels
