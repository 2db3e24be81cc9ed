// Checking a product of two arrays on the host.
#pragma once

#include <span>

#include "kernel/problem.hpp"

namespace tilewright::kernels {

/// An operand, seen as a matrix: along the axis that it keeps to itself, and along the summed one.
struct HostFactor {
  std::span<const double> values;
  int64_t own;
  /// Whether neighbours in memory lie along the summed axis.
  bool along_depth;
};

/// How far a sum of `depth` products of random numbers may be from the true one.
double contraction_tolerance(const Problem& problem, int64_t depth);

/// Whether the row-major `result` is the product. Checks C w = A (B w) for a random w, as Freivalds
/// does, and so takes time in proportion to the arrays' sizes.
bool is_contraction(const Problem& problem, const HostFactor& a, const HostFactor& b,
                    std::span<const double> result);

}  // namespace tilewright::kernels
