#include "routines.hpp"

#include <limits>

namespace tilewright::blas {
namespace {

/// Longer vectors are swapped piece by piece, which bounds the memory that a swap takes.
constexpr std::int64_t max_swap_bytes = 64 << 20;

void exchange(BlasCall& call, const Array& x, const Array& y) {
  Array old = x.copy();
  x.set(y);
  call.store(y, std::move(old));
}

}  // namespace

GemmBlocks gemm_blocks(DType dtype, const GemmShape& shape, const BufferArgument& a,
                       const BufferArgument& b, const BufferArgument& c, const Role& a_role,
                       const Role& b_role) {
  const auto& [layout, a_transpose, b_transpose, m, n, k] = shape;
  require(m > 0 && n > 0 && k > 0, StatusCode::kInvalidDimension);
  return {matrix_block(a_role, dtype, a, m, k, layout, a_transpose),
          matrix_block(b_role, dtype, b, k, n, layout, b_transpose),
          matrix_block(role::c, dtype, c, m, n, layout)};
}

void swap(BlasCall& call, size_t n, const BufferArgument& x, const BufferArgument& y) {
  const Array first = call.open(vector_block(role::x, call.dtype(), x, n));
  const Array second = call.open(vector_block(role::y, call.dtype(), y, n));
  const std::int64_t piece = max_swap_bytes / size_of(call.dtype());
  for (std::int64_t start = 0; start < first.size(); start += piece) {
    const Slice part{start, start + piece};
    exchange(call, first[part], second[part]);
  }
}

void scal(BlasCall& call, size_t n, double alpha, const BufferArgument& x) {
  call.store({.formula = formula::scal,
              .output = vector_block(role::x, call.dtype(), x, n),
              .alpha = alpha});
}

void copy(BlasCall& call, size_t n, const BufferArgument& x, const BufferArgument& y) {
  const Block source = vector_block(role::x, call.dtype(), x, n);
  call.store({formula::copy, vector_block(role::y, call.dtype(), y, n), &source});
}

void axpy(BlasCall& call, size_t n, double alpha, const BufferArgument& x,
          const BufferArgument& y) {
  const Block source = vector_block(role::x, call.dtype(), x, n);
  call.store(
      {formula::axpby, vector_block(role::y, call.dtype(), y, n), &source, nullptr, alpha, 1});
}

void had(BlasCall& call, size_t n, double alpha, const BufferArgument& x, const BufferArgument& y,
         double beta, const BufferArgument& z) {
  const Block left = vector_block(role::x, call.dtype(), x, n);
  const Block right = vector_block(role::y, call.dtype(), y, n);
  call.store({formula::had, vector_block(role::z, call.dtype(), z, n), &left, &right, alpha, beta});
}

void dot(BlasCall& call, size_t n, const BufferArgument& result, const BufferArgument& x,
         const BufferArgument& y) {
  const Block left = vector_block(role::x, call.dtype(), x, n);
  const Block right = vector_block(role::y, call.dtype(), y, n);
  call.store({formula::dot, scalar_block(call.dtype(), result), &left, &right});
}

void reduce(BlasCall& call, BlasFormula reduction, size_t n, const BufferArgument& result,
            const BufferArgument& x) {
  const Block source = vector_block(role::x, call.dtype(), x, n);
  call.store({reduction, scalar_block(call.dtype(), result), &source});
}

void locate(BlasCall& call, BlasFormula reduction, size_t n, const BufferArgument& result,
            const BufferArgument& x) {
  const Block source = vector_block(role::x, call.dtype(), x, n);
  require(n - 1 <= std::numeric_limits<cl_uint>::max(), StatusCode::kInvalidDimension);
  call.store({reduction, scalar_block(uint32, result), &source});
}

void omatcopy(BlasCall& call, Layout layout, Transpose transpose, size_t m, size_t n, double alpha,
              const BufferArgument& a, const BufferArgument& b) {
  if (transpose != Transpose::kNo) std::swap(m, n);
  const Block source = matrix_block(role::a, call.dtype(), a, m, n, layout, transpose);
  call.store({formula::axpby, matrix_block(role::b, call.dtype(), b, m, n, layout), &source,
              nullptr, alpha});
}

void gemv(BlasCall& call, Layout layout, Transpose transpose, size_t m, size_t n, double alpha,
          const BufferArgument& a, const BufferArgument& x, double beta, const BufferArgument& y) {
  if (transpose != Transpose::kNo) std::swap(m, n);
  const Block matrix = matrix_block(role::a, call.dtype(), a, m, n, layout, transpose);
  const Block vector = vector_block(role::x, call.dtype(), x, n);
  call.store(
      {formula::product, vector_block(role::y, call.dtype(), y, m), &matrix, &vector, alpha, beta});
}

void ger(BlasCall& call, Layout layout, size_t m, size_t n, double alpha, const BufferArgument& x,
         const BufferArgument& y, const BufferArgument& a) {
  const Block matrix = matrix_block(role::a, call.dtype(), a, m, n, layout);
  const Block column = matrix_block(role::x, call.dtype(), x, m, 1, Layout::kRowMajor);
  const Block row = vector_block(role::y, call.dtype(), y, n);
  call.store({formula::had, matrix, &column, &row, alpha, 1});
}

void gemm(BlasCall& call, const GemmShape& shape, double alpha, const BufferArgument& a,
          const BufferArgument& b, double beta, const BufferArgument& c) {
  const GemmBlocks blocks = gemm_blocks(call.dtype(), shape, a, b, c);
  call.store({formula::product, blocks.c, &blocks.a, &blocks.b, alpha, beta});
}

}  // namespace tilewright::blas
