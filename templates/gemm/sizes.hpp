// The sizes of a matrix product.
#pragma once

#include "core/sizes.hpp"

namespace tilewright::kernels {

/// `batch` products of an M x K matrix and a K x N one.
struct ProductSizes {
  int64_t m = 1;
  int64_t n = 1;
  int64_t k = 1;
  int64_t batch = 1;

  core::Sizes named() const { return {{"M", m}, {"N", n}, {"K", k}, {"batch", batch}}; }
};

inline ProductSizes product_sizes(const core::Sizes& sizes) {
  return {sizes["M"], sizes["N"], sizes["K"], sizes["batch"]};
}

}  // namespace tilewright::kernels
