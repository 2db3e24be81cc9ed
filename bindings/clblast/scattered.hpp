// Copies of a block at offsets that no stride describes.
#pragma once

#include <vector>

#include <tilewright/algorithms.hpp>

#include "call.hpp"

namespace tilewright::blas {

class Scattered {
 public:
  Scattered(const BlasCall& call, const Block& block, const std::vector<std::int64_t>& offsets);

  /// A new array, with the axes that `BlasCall::open` gives a stack.
  Array gather() const;
  /// Writes an array that `gather` gave back to the buffer.
  void scatter(const Array& stack) const;

 private:
  /// Between the order of the axes in a stack and that in memory, either way.
  Array reordered(const Array& stack) const;

  Block block_;
  Vector elements_;
};

}  // namespace tilewright::blas
