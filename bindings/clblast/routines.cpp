#include "routines.hpp"

#include <limits>

namespace tilewright::blas {
namespace {

/// Longer vectors are swapped piece by piece, which bounds the memory that a swap takes.
constexpr std::int64_t max_swap_bytes = 64 << 20;

void exchange(Call& call, const Array& x, const Array& y) {
  Array old = x.copy();
  x.set(y);
  call.store(y, std::move(old));
}

}  // namespace

GemmRegions gemm_regions(DType dtype, const GemmShape& shape, const Argument& a, const Argument& b,
                         const Argument& c, const Role& a_role, const Role& b_role) {
  const auto& [layout, a_transpose, b_transpose, m, n, k] = shape;
  require(m > 0 && n > 0 && k > 0, StatusCode::kInvalidDimension);
  return {matrix_region(a_role, dtype, a, m, k, layout, a_transpose),
          matrix_region(b_role, dtype, b, k, n, layout, b_transpose),
          matrix_region(role::c, dtype, c, m, n, layout)};
}

void swap(Call& call, size_t n, const Argument& x, const Argument& y) {
  const Array first = call.open(vector_region(role::x, call.dtype(), x, n));
  const Array second = call.open(vector_region(role::y, call.dtype(), y, n));
  const std::int64_t piece = max_swap_bytes / size_of(call.dtype());
  for (std::int64_t start = 0; start < first.size(); start += piece) {
    const Slice part{start, start + piece};
    exchange(call, first[part], second[part]);
  }
}

void scal(Call& call, size_t n, double alpha, const Argument& x) {
  call.store({.formula = formula::scal,
              .output = vector_region(role::x, call.dtype(), x, n),
              .alpha = alpha});
}

void copy(Call& call, size_t n, const Argument& x, const Argument& y) {
  const Region source = vector_region(role::x, call.dtype(), x, n);
  call.store({formula::copy, vector_region(role::y, call.dtype(), y, n), &source});
}

void axpy(Call& call, size_t n, double alpha, const Argument& x, const Argument& y) {
  const Region source = vector_region(role::x, call.dtype(), x, n);
  call.store(
      {formula::axpby, vector_region(role::y, call.dtype(), y, n), &source, nullptr, alpha, 1});
}

void had(Call& call, size_t n, double alpha, const Argument& x, const Argument& y, double beta,
         const Argument& z) {
  const Region left = vector_region(role::x, call.dtype(), x, n);
  const Region right = vector_region(role::y, call.dtype(), y, n);
  call.store(
      {formula::had, vector_region(role::z, call.dtype(), z, n), &left, &right, alpha, beta});
}

void dot(Call& call, size_t n, const Argument& result, const Argument& x, const Argument& y) {
  const Region left = vector_region(role::x, call.dtype(), x, n);
  const Region right = vector_region(role::y, call.dtype(), y, n);
  call.store({formula::dot, scalar_region(call.dtype(), result), &left, &right});
}

void reduce(Call& call, Formula reduction, size_t n, const Argument& result, const Argument& x) {
  const Region source = vector_region(role::x, call.dtype(), x, n);
  call.store({reduction, scalar_region(call.dtype(), result), &source});
}

void locate(Call& call, Formula reduction, size_t n, const Argument& result, const Argument& x) {
  const Region source = vector_region(role::x, call.dtype(), x, n);
  require(n - 1 <= std::numeric_limits<cl_uint>::max(), StatusCode::kInvalidDimension);
  call.store({reduction, scalar_region(uint32, result), &source});
}

void omatcopy(Call& call, Layout layout, Transpose transpose, size_t m, size_t n, double alpha,
              const Argument& a, const Argument& b) {
  if (transpose != Transpose::kNo) std::swap(m, n);
  const Region source = matrix_region(role::a, call.dtype(), a, m, n, layout, transpose);
  call.store({formula::axpby, matrix_region(role::b, call.dtype(), b, m, n, layout), &source,
              nullptr, alpha});
}

void gemv(Call& call, Layout layout, Transpose transpose, size_t m, size_t n, double alpha,
          const Argument& a, const Argument& x, double beta, const Argument& y) {
  if (transpose != Transpose::kNo) std::swap(m, n);
  const Region matrix = matrix_region(role::a, call.dtype(), a, m, n, layout, transpose);
  const Region vector = vector_region(role::x, call.dtype(), x, n);
  call.store({formula::product, vector_region(role::y, call.dtype(), y, m), &matrix, &vector, alpha,
              beta});
}

void ger(Call& call, Layout layout, size_t m, size_t n, double alpha, const Argument& x,
         const Argument& y, const Argument& a) {
  const Region matrix = matrix_region(role::a, call.dtype(), a, m, n, layout);
  const Region column = matrix_region(role::x, call.dtype(), x, m, 1, Layout::kRowMajor);
  const Region row = vector_region(role::y, call.dtype(), y, n);
  call.store({formula::had, matrix, &column, &row, alpha, 1});
}

void gemm(Call& call, const GemmShape& shape, double alpha, const Argument& a, const Argument& b,
          double beta, const Argument& c) {
  const GemmRegions regions = gemm_regions(call.dtype(), shape, a, b, c);
  call.store({formula::product, regions.c, &regions.a, &regions.b, alpha, beta});
}

}  // namespace tilewright::blas
