// The built-in templates and their shapes, in short.
#pragma once

#include "templates/builtin.hpp"
#include "templates/gemm/sizes.hpp"
#include "tuner/search/task.hpp"

namespace tilewright::tuner {

inline const Template& builtin(std::string_view name) {
  return kernels::builtin_templates().at(name);
}

inline Sizes vector_of(int64_t n) { return {{"N", n}}; }
inline Sizes matrix_of(int64_t m, int64_t n) { return {{"M", m}, {"N", n}}; }
inline Sizes product_of(int64_t m, int64_t n, int64_t k, int64_t batch = 1) {
  return kernels::ProductSizes{m, n, k, batch}.named();
}

}  // namespace tilewright::tuner
