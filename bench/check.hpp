/// Checks results against float64 arithmetic on the host.
#pragma once

#include <functional>

#include "bench/job.hpp"

namespace bench {

/// The right answer to one problem. Products are checked in O(n^2), through a random vector.
class Check {
 public:
  /// The operands' memory must outlive the check.
  Check(const Problem& problem, const Operands& operands);

  /// Calls the job once, and returns its error relative to a typical element of the result.
  /// Throws if that is more than rounding explains. For axpy, this must be the job's first call.
  double operator()(const Job& job) const;

 private:
  std::function<double(const void* output)> error_of_;
  std::size_t output_bytes_;
  double tolerance_;
};

}  // namespace bench
