// What a CLBlast program has: a queue, and buffers, here with what they should hold kept on the
// host.
#pragma once

#include <clblast.h>
#include <clblast_c.h>

#include "driver/opencl.hpp"
#include "tests/support/support.hpp"

namespace tilewright::test {

using Offsets = std::vector<size_t>;

const cl::Device& blas_device();
const cl::Context& blas_context();
/// One queue for all tests, so that they share its kernels.
cl_command_queue* blas_queue();
/// The kernels that `call` launches on that queue.
int64_t launches_of(const std::function<void()>& call);

/// `count` offsets, `stride` apart.
Offsets spaced(size_t count, size_t stride, size_t first = 0);

/// Matrices of random numbers, in a buffer that ends with the last element of the furthest.
class Matrices {
 public:
  Matrices(DType dtype, size_t rows, size_t columns, bool by_rows, size_t step, Offsets offsets);

  cl_mem buffer() const { return buffer_(); }
  size_t offset() const { return offsets_.front(); }
  const size_t* offsets() const { return offsets_.data(); }
  size_t step() const { return step_; }

  /// What the buffer should hold there.
  double& operator()(size_t row, size_t column = 0, size_t member = 0);
  /// Sets the matrices' elements, in turn and over again, here and on the device.
  void fill(const Values& values);
  /// Waits for the queue. Whether all of the buffer, gaps included, is right to within one rounding
  /// of a result that was computed in float32 or better.
  AssertionResult is_right(cl_command_queue queue = *blas_queue()) const;

 private:
  void upload();

  DType dtype_;
  size_t rows_;
  size_t columns_;
  bool by_rows_;
  size_t step_;
  Offsets offsets_;
  Values expected_;
  cl::Buffer buffer_;
};

inline Matrices vector_of(DType dtype, size_t n, size_t increment = 1, size_t offset = 0) {
  return {dtype, n, 1, true, increment, {offset}};
}
/// With three elements between its lines.
inline Matrices matrix_of(DType dtype, size_t rows, size_t columns, bool by_rows,
                          size_t offset = 0) {
  return {dtype, rows, columns, by_rows, (by_rows ? columns : rows) + 3, {offset}};
}

/// Updates what `c` should hold after `c = alpha * a * b + beta * c`, for one member.
void expect_product(size_t m, size_t n, size_t k, double alpha, Matrices& a, Matrices& b,
                    double beta, Matrices& c, size_t member = 0);

/// The arguments that stand for a vector or a matrix, and those that end every call.
#define OPERAND(matrices) (matrices).buffer(), (matrices).offset(), (matrices).step()
#define LISTED(matrices) (matrices).buffer(), (matrices).offsets(), (matrices).step()
#define NO_EVENT ::tilewright::test::blas_queue(), nullptr

// A DLL cannot say which name a function has, so these are for POSIX alone.

/// The real CLBlast, kept out of the global scope; null if it is not installed.
void* real_clblast();
/// CLBlast's own instance of one of our templates.
void* real_symbol(void* ours);
template <class Function>
Function* real(Function* ours) {
  return reinterpret_cast<Function*>(real_symbol(reinterpret_cast<void*>(ours)));
}

}  // namespace tilewright::test
