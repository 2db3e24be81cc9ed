// The templates of clblast.h, for half, float and double. They only group their arguments.
#include <type_traits>

#include <clblast.h>
#include <clblast_half.h>

#include "batches.hpp"
#include "queues.hpp"
#include "routines.hpp"

namespace clblast {
namespace {

namespace blas = tilewright::blas;
using blas::BlasCall;

template <class T>
constexpr tilewright::DType dtype = std::is_same_v<T, half> ? tilewright::float16
                                                            : tilewright::dtype_of<T>();

double number(half value) { return HalfToFloat(value); }
double number(double value) { return value; }

template <class T>
blas::Numbers numbers(const T* values) {
  if (values == nullptr) return {};
  return [values](size_t member) { return number(values[member]); };
}

template <class T, class Routine>
StatusCode run(cl_command_queue* queue, cl_event* event, const Routine& routine) {
  return blas::guarded([&] {
    BlasCall call(dtype<T>, queue, event);
    routine(call);
    call.hand_over_event();
  });
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming,bugprone-macro-parentheses)

template <class T>
StatusCode Swap(size_t n, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_mem y_buffer,
                size_t y_offset, size_t y_inc, cl_command_queue* queue, cl_event* event) {
  return run<T>(queue, event, [&](BlasCall& call) {
    blas::swap(call, n, {x_buffer, x_offset, x_inc}, {y_buffer, y_offset, y_inc});
  });
}

template <class T>
StatusCode Scal(size_t n, T alpha, cl_mem x_buffer, size_t x_offset, size_t x_inc,
                cl_command_queue* queue, cl_event* event) {
  return run<T>(queue, event, [&](BlasCall& call) {
    blas::scal(call, n, number(alpha), {x_buffer, x_offset, x_inc});
  });
}

template <class T>
StatusCode Copy(size_t n, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_mem y_buffer,
                size_t y_offset, size_t y_inc, cl_command_queue* queue, cl_event* event) {
  return run<T>(queue, event, [&](BlasCall& call) {
    blas::copy(call, n, {x_buffer, x_offset, x_inc}, {y_buffer, y_offset, y_inc});
  });
}

template <class T>
StatusCode Axpy(size_t n, T alpha, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_mem y_buffer,
                size_t y_offset, size_t y_inc, cl_command_queue* queue, cl_event* event) {
  return run<T>(queue, event, [&](BlasCall& call) {
    blas::axpy(call, n, number(alpha), {x_buffer, x_offset, x_inc}, {y_buffer, y_offset, y_inc});
  });
}

template <class T>
StatusCode Dot(size_t n, cl_mem dot_buffer, size_t dot_offset, cl_mem x_buffer, size_t x_offset,
               size_t x_inc, cl_mem y_buffer, size_t y_offset, size_t y_inc,
               cl_command_queue* queue, cl_event* event) {
  return run<T>(queue, event, [&](BlasCall& call) {
    blas::dot(call, n, {dot_buffer, dot_offset}, {x_buffer, x_offset, x_inc},
              {y_buffer, y_offset, y_inc});
  });
}

template <class T>
StatusCode Nrm2(size_t n, cl_mem nrm2_buffer, size_t nrm2_offset, cl_mem x_buffer, size_t x_offset,
                size_t x_inc, cl_command_queue* queue, cl_event* event) {
  return run<T>(queue, event, [&](BlasCall& call) {
    blas::reduce(call, blas::formula::nrm2, n, {nrm2_buffer, nrm2_offset},
                 {x_buffer, x_offset, x_inc});
  });
}

template <class T>
StatusCode Asum(size_t n, cl_mem asum_buffer, size_t asum_offset, cl_mem x_buffer, size_t x_offset,
                size_t x_inc, cl_command_queue* queue, cl_event* event) {
  return run<T>(queue, event, [&](BlasCall& call) {
    blas::reduce(call, blas::formula::asum, n, {asum_buffer, asum_offset},
                 {x_buffer, x_offset, x_inc});
  });
}

template <class T>
StatusCode Sum(size_t n, cl_mem sum_buffer, size_t sum_offset, cl_mem x_buffer, size_t x_offset,
               size_t x_inc, cl_command_queue* queue, cl_event* event) {
  return run<T>(queue, event, [&](BlasCall& call) {
    blas::reduce(call, blas::formula::sum, n, {sum_buffer, sum_offset},
                 {x_buffer, x_offset, x_inc});
  });
}

template <class T>
StatusCode Amax(size_t n, cl_mem imax_buffer, size_t imax_offset, cl_mem x_buffer, size_t x_offset,
                size_t x_inc, cl_command_queue* queue, cl_event* event) {
  return run<T>(queue, event, [&](BlasCall& call) {
    blas::locate(call, blas::formula::amax, n, {imax_buffer, imax_offset},
                 {x_buffer, x_offset, x_inc});
  });
}

template <class T>
StatusCode Amin(size_t n, cl_mem imin_buffer, size_t imin_offset, cl_mem x_buffer, size_t x_offset,
                size_t x_inc, cl_command_queue* queue, cl_event* event) {
  return run<T>(queue, event, [&](BlasCall& call) {
    blas::locate(call, blas::formula::amin, n, {imin_buffer, imin_offset},
                 {x_buffer, x_offset, x_inc});
  });
}

template <class T>
StatusCode Max(size_t n, cl_mem imax_buffer, size_t imax_offset, cl_mem x_buffer, size_t x_offset,
               size_t x_inc, cl_command_queue* queue, cl_event* event) {
  return run<T>(queue, event, [&](BlasCall& call) {
    blas::locate(call, blas::formula::max, n, {imax_buffer, imax_offset},
                 {x_buffer, x_offset, x_inc});
  });
}

template <class T>
StatusCode Min(size_t n, cl_mem imin_buffer, size_t imin_offset, cl_mem x_buffer, size_t x_offset,
               size_t x_inc, cl_command_queue* queue, cl_event* event) {
  return run<T>(queue, event, [&](BlasCall& call) {
    blas::locate(call, blas::formula::min, n, {imin_buffer, imin_offset},
                 {x_buffer, x_offset, x_inc});
  });
}

template <class T>
StatusCode Had(size_t n, T alpha, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_mem y_buffer,
               size_t y_offset, size_t y_inc, T beta, cl_mem z_buffer, size_t z_offset,
               size_t z_inc, cl_command_queue* queue, cl_event* event) {
  return run<T>(queue, event, [&](BlasCall& call) {
    blas::had(call, n, number(alpha), {x_buffer, x_offset, x_inc}, {y_buffer, y_offset, y_inc},
              number(beta), {z_buffer, z_offset, z_inc});
  });
}

template <class T>
StatusCode Omatcopy(Layout layout, Transpose a_transpose, size_t m, size_t n, T alpha,
                    cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem b_buffer, size_t b_offset,
                    size_t b_ld, cl_command_queue* queue, cl_event* event) {
  return run<T>(queue, event, [&](BlasCall& call) {
    blas::omatcopy(call, layout, a_transpose, m, n, number(alpha), {a_buffer, a_offset, a_ld},
                   {b_buffer, b_offset, b_ld});
  });
}

template <class T>
StatusCode Gemv(Layout layout, Transpose a_transpose, size_t m, size_t n, T alpha, cl_mem a_buffer,
                size_t a_offset, size_t a_ld, cl_mem x_buffer, size_t x_offset, size_t x_inc,
                T beta, cl_mem y_buffer, size_t y_offset, size_t y_inc, cl_command_queue* queue,
                cl_event* event) {
  return run<T>(queue, event, [&](BlasCall& call) {
    blas::gemv(call, layout, a_transpose, m, n, number(alpha), {a_buffer, a_offset, a_ld},
               {x_buffer, x_offset, x_inc}, number(beta), {y_buffer, y_offset, y_inc});
  });
}

template <class T>
StatusCode Ger(Layout layout, size_t m, size_t n, T alpha, cl_mem x_buffer, size_t x_offset,
               size_t x_inc, cl_mem y_buffer, size_t y_offset, size_t y_inc, cl_mem a_buffer,
               size_t a_offset, size_t a_ld, cl_command_queue* queue, cl_event* event) {
  return run<T>(queue, event, [&](BlasCall& call) {
    blas::ger(call, layout, m, n, number(alpha), {x_buffer, x_offset, x_inc},
              {y_buffer, y_offset, y_inc}, {a_buffer, a_offset, a_ld});
  });
}

template <class T>
StatusCode Gemm(Layout layout, Transpose a_transpose, Transpose b_transpose, size_t m, size_t n,
                size_t k, T alpha, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem b_buffer,
                size_t b_offset, size_t b_ld, T beta, cl_mem c_buffer, size_t c_offset, size_t c_ld,
                cl_command_queue* queue, cl_event* event, cl_mem /*temp_buffer*/) {
  return run<T>(queue, event, [&](BlasCall& call) {
    blas::gemm(call, {layout, a_transpose, b_transpose, m, n, k}, number(alpha),
               {a_buffer, a_offset, a_ld}, {b_buffer, b_offset, b_ld}, number(beta),
               {c_buffer, c_offset, c_ld});
  });
}

template <class T>
StatusCode AxpyBatched(size_t n, const T* alphas, cl_mem x_buffer, const size_t* x_offsets,
                       size_t x_inc, cl_mem y_buffer, const size_t* y_offsets, size_t y_inc,
                       size_t batch_count, cl_command_queue* queue, cl_event* event) {
  return run<T>(queue, event, [&](BlasCall& call) {
    blas::axpy_batched(call, n, numbers(alphas), {x_buffer, x_offsets, x_inc},
                       {y_buffer, y_offsets, y_inc}, batch_count);
  });
}

template <class T>
StatusCode GemmBatched(Layout layout, Transpose a_transpose, Transpose b_transpose, size_t m,
                       size_t n, size_t k, const T* alphas, cl_mem a_buffer,
                       const size_t* a_offsets, size_t a_ld, cl_mem b_buffer,
                       const size_t* b_offsets, size_t b_ld, const T* betas, cl_mem c_buffer,
                       const size_t* c_offsets, size_t c_ld, size_t batch_count,
                       cl_command_queue* queue, cl_event* event) {
  return run<T>(queue, event, [&](BlasCall& call) {
    blas::gemm_batched(call, {layout, a_transpose, b_transpose, m, n, k}, numbers(alphas),
                       {a_buffer, a_offsets, a_ld}, {b_buffer, b_offsets, b_ld}, numbers(betas),
                       {c_buffer, c_offsets, c_ld}, batch_count);
  });
}

template <class T>
StatusCode GemmStridedBatched(Layout layout, Transpose a_transpose, Transpose b_transpose, size_t m,
                              size_t n, size_t k, T alpha, cl_mem a_buffer, size_t a_offset,
                              size_t a_ld, size_t a_stride, cl_mem b_buffer, size_t b_offset,
                              size_t b_ld, size_t b_stride, T beta, cl_mem c_buffer,
                              size_t c_offset, size_t c_ld, size_t c_stride, size_t batch_count,
                              cl_command_queue* queue, cl_event* event) {
  return run<T>(queue, event, [&](BlasCall& call) {
    blas::gemm_strided_batched(call, {layout, a_transpose, b_transpose, m, n, k}, number(alpha),
                               {{a_buffer, a_offset, a_ld}, a_stride},
                               {{b_buffer, b_offset, b_ld}, b_stride}, number(beta),
                               {{c_buffer, c_offset, c_ld}, c_stride}, batch_count);
  });
}

template <class T>
StatusCode GemmTempBufferSize(Layout, Transpose, Transpose, size_t, size_t, size_t, size_t, size_t,
                              size_t, size_t, size_t, size_t, cl_command_queue* queue,
                              size_t& temp_buffer_size) {
  return blas::guarded([&] {
    blas::find_queue(queue, dtype<T>);
    // None is needed, but OpenCL cannot make a buffer of no bytes.
    temp_buffer_size = sizeof(T);
  });
}

#define INSTANTIATE(Routine)                        \
  template decltype(Routine<half>) Routine<half>;   \
  template decltype(Routine<float>) Routine<float>; \
  template decltype(Routine<double>) Routine<double>

INSTANTIATE(Swap);
INSTANTIATE(Scal);
INSTANTIATE(Copy);
INSTANTIATE(Axpy);
INSTANTIATE(Dot);
INSTANTIATE(Nrm2);
INSTANTIATE(Asum);
INSTANTIATE(Sum);
INSTANTIATE(Amax);
INSTANTIATE(Amin);
INSTANTIATE(Max);
INSTANTIATE(Min);
INSTANTIATE(Had);
INSTANTIATE(Omatcopy);
INSTANTIATE(Gemv);
INSTANTIATE(Ger);
INSTANTIATE(Gemm);
INSTANTIATE(AxpyBatched);
INSTANTIATE(GemmBatched);
INSTANTIATE(GemmStridedBatched);
INSTANTIATE(GemmTempBufferSize);

// NOLINTEND(readability-identifier-naming,bugprone-macro-parentheses)

}  // namespace clblast
