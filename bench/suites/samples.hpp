/// Operands for a product that reach the edges of a dtype.
#pragma once

#include <string>
#include <vector>

#include "bench/harness/operands.hpp"

namespace bench {

/// The factors of a TN product, so that each row of op(a) and each column of b is contiguous.
struct Sample {
  std::string name;
  tw::DType dtype;
  std::vector<std::byte> a;
  std::vector<std::byte> b;
  std::vector<std::byte> output;

  Operands operands() const { return {dtype, {a, b}, output}; }
};

/// Numbers uniform in [-1, 1), and then those of extreme magnitudes. Every exact result is in the
/// dtype's range.
std::vector<Sample> finite_samples(const BlasProblem& problem, tw::DType dtype);

/// What a sum meets, and what IEEE arithmetic makes of it.
struct Hazard {
  std::string name;
  double expected;
};

/// Plants an infinity or NaN in each of the first rows of a uniform sample. Element i of the
/// product then meets hazard i, and the rows that follow meet none.
std::vector<Hazard> plant_hazards(const BlasProblem& problem, Sample& sample);

}  // namespace bench
