// The routines, for any dtype. Each checks all its arguments, in CLBlast's order, before it
// launches.
#pragma once

#include <tilewright/array.hpp>

#include "call.hpp"

namespace tilewright::blas {

using clblast::Layout;
using clblast::Transpose;

/// What stays the same for all the products of a batch.
struct GemmShape {
  Layout layout;
  Transpose a_transpose;
  Transpose b_transpose;
  size_t m;
  size_t n;
  size_t k;
};

struct GemmBlocks {
  Block a;
  Block b;
  Block c;
};

GemmBlocks gemm_blocks(DType dtype, const GemmShape& shape, const BufferArgument& a,
                       const BufferArgument& b, const BufferArgument& c,
                       const Role& a_role = role::a, const Role& b_role = role::b);

void swap(BlasCall& call, size_t n, const BufferArgument& x, const BufferArgument& y);
void scal(BlasCall& call, size_t n, double alpha, const BufferArgument& x);
void copy(BlasCall& call, size_t n, const BufferArgument& x, const BufferArgument& y);
void axpy(BlasCall& call, size_t n, double alpha, const BufferArgument& x, const BufferArgument& y);
void had(BlasCall& call, size_t n, double alpha, const BufferArgument& x, const BufferArgument& y,
         double beta, const BufferArgument& z);
void dot(BlasCall& call, size_t n, const BufferArgument& result, const BufferArgument& x,
         const BufferArgument& y);

/// Stores the number that `reduction` gives of x.
void reduce(BlasCall& call, BlasFormula reduction, size_t n, const BufferArgument& result,
            const BufferArgument& x);
/// The same for a reduction to a position, which is stored as an `unsigned`.
void locate(BlasCall& call, BlasFormula reduction, size_t n, const BufferArgument& result,
            const BufferArgument& x);

void omatcopy(BlasCall& call, Layout layout, Transpose transpose, size_t m, size_t n, double alpha,
              const BufferArgument& a, const BufferArgument& b);
void gemv(BlasCall& call, Layout layout, Transpose transpose, size_t m, size_t n, double alpha,
          const BufferArgument& a, const BufferArgument& x, double beta, const BufferArgument& y);
void ger(BlasCall& call, Layout layout, size_t m, size_t n, double alpha, const BufferArgument& x,
         const BufferArgument& y, const BufferArgument& a);
void gemm(BlasCall& call, const GemmShape& shape, double alpha, const BufferArgument& a,
          const BufferArgument& b, double beta, const BufferArgument& c);

}  // namespace tilewright::blas
