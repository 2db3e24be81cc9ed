// What the routines compute. Halves are widened to float32, and rounded once, when stored.
#pragma once

#include <variant>

#include <tilewright/array.hpp>

namespace tilewright::blas {

/// An alpha or a beta: a number, or an array with one for all or one for each member of a batch.
using Coefficient = std::variant<double, Array>;

struct Terms {
  /// What the output holds before the call. Where beta is zero, it does not count.
  Array old{};
  Array a{};
  Array b{};
  Coefficient alpha = 1.0;
  Coefficient beta = 0.0;
};

/// Gives what the output gets. It must evaluate nothing.
using BlasFormula = Array (*)(const Terms&);

namespace formula {

Array copy(const Terms& terms);
/// `alpha * old`.
Array scal(const Terms& terms);
/// `alpha * a + beta * old`.
Array axpby(const Terms& terms);
/// `alpha * a * b + beta * old`.
Array had(const Terms& terms);
/// `alpha * matmul(a, b) + beta * old`.
Array product(const Terms& terms);

Array dot(const Terms& terms);
Array nrm2(const Terms& terms);
Array asum(const Terms& terms);
Array sum(const Terms& terms);

// Positions in `a`.
Array amax(const Terms& terms);
Array amin(const Terms& terms);
Array max(const Terms& terms);
Array min(const Terms& terms);

}  // namespace formula
}  // namespace tilewright::blas
