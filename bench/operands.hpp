/// The host data that every library starts from.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include <tilewright/dtype.hpp>

#include "bench/problem.hpp"
#include "bench/random.hpp"

namespace bench {

using Bytes = std::span<const std::byte>;

/// Elements uniform in [-1, 1).
struct Operands {
  tilewright::DType dtype;
  std::vector<Bytes> inputs;
  /// What the output holds before the first call, so that an element left unwritten shows.
  Bytes output;
};

/// Random numbers, made once. Operands are windows into them, each with another start.
class RandomPool {
 public:
  explicit RandomPool(tilewright::DType dtype) : dtype_(dtype) {}

  /// Valid until the next call.
  Operands operands(const Problem& problem);

 private:
  template <class Real>
  Operands windows(std::vector<Real>& values, const Problem& problem);

  tilewright::DType dtype_;
  Random random_{1};
  std::vector<float> floats_;
  std::vector<double> doubles_;
};

}  // namespace bench
