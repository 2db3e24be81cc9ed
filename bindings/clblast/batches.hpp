// The batched routines, which compute many members in one launch.
#pragma once

#include <functional>

#include "routines.hpp"

namespace tilewright::blas {

/// An operand with an offset for each member of the batch.
struct Listed {
  cl_mem buffer;
  const size_t* offsets;
  size_t step;
};

/// An operand whose members stand `stride` apart.
struct Strided {
  BufferArgument first;
  size_t stride;
};

/// Gives each member's alpha or beta. Empty if the caller passed none.
using Numbers = std::function<double(size_t member)>;

void axpy_batched(BlasCall& call, size_t n, const Numbers& alphas, const Listed& x, const Listed& y,
                  size_t count);
void gemm_batched(BlasCall& call, const GemmShape& shape, const Numbers& alphas, const Listed& a,
                  const Listed& b, const Numbers& betas, const Listed& c, size_t count);
void gemm_strided_batched(BlasCall& call, const GemmShape& shape, double alpha, const Strided& a,
                          const Strided& b, double beta, const Strided& c, size_t count);

}  // namespace tilewright::blas
