/// Checks results against float64 arithmetic on the host.
#pragma once

#include <functional>

#include "bench/harness/job.hpp"

namespace bench {

/// Errors, relative to a typical element of the result.
struct Deviation {
  /// The root of the mean square.
  double typical = 0;
  double worst = 0;
};

/// The right answer to one problem. Products are checked in O(n^2), through a random vector.
class Check {
 public:
  /// The operands' memory must outlive the check.
  Check(const BlasProblem& problem, const Operands& operands,
        tw::Precision precision = tw::Precision::ieee);

  /// Calls the job once, and returns its typical error. Throws if the errors are more than rounding
  /// explains. For axpy, this must be the job's first call.
  double operator()(const Job& job) const;

 private:
  std::function<Deviation(const Elements& output)> deviation_of_;
  tw::DType dtype_;
  std::size_t output_bytes_;
  double tolerance_;
};

/// Checks a product with no epilogue, and then every element of those with one against it.
class EpilogueCheck {
 public:
  /// The operands include the bias, and their memory must outlive the check.
  EpilogueCheck(const BlasProblem& problem, const Operands& operands, tw::Precision precision,
                const Job& bare);

  /// Calls the job once, and throws if its result is wrong.
  void operator()(const Job& fused, Activation activation) const;

 private:
  BlasProblem problem_;
  Operands operands_;
  std::vector<std::byte> product_;
  double tolerance_;
};

/// Calls the job once, and returns its output.
std::vector<std::byte> output_of(const Job& job, std::size_t bytes);
/// Calls the job once, and throws unless its output is exactly this.
void require_output(const Job& job, Bytes expected);

}  // namespace bench
