/// What is computed, in BLAS's column-major terms.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace bench {

enum class BlasRoutine {
  gemm,       ///< out (m x n) = op(a) (m x k) * op(b) (k x n)
  gemv,       ///< out = op(a) * b, where a is m x n
  axpy,       ///< out += alpha * a, over m elements
  dot,        ///< out = a . b, over m elements
  fused,      ///< out = a*b + b*c - a*c, over m elements
  transpose,  ///< out (n x m) = a (m x n), transposed
  copy,       ///< out = a, over m elements
};

/// The scalar of axpy; exact in every dtype.
inline constexpr double alpha = 0.75;

/// What follows a product, after a bias has been added to each of its columns.
enum class Activation { none, relu, gelu };

/// GELU in its tanh form is x (1 + tanh(scale (x + cubic x^3))) / 2.
inline constexpr double gelu_scale = 0.7978845608028654;
inline constexpr double gelu_cubic = 0.044715;

/// Products that are summed up together.
enum class Group {
  suite,
  large,      ///< Each is reported by itself.
  layers,     ///< x @ W.T
  attention,  ///< Batches of Q K^T and P V.
};

struct BlasProblem {
  BlasRoutine routine = BlasRoutine::gemm;
  std::int64_t m = 1;
  std::int64_t n = 1;
  std::int64_t k = 1;
  bool trans_a = false;
  bool trans_b = false;
  /// Of gemm: how many products, whose operands lie one after the other.
  std::int64_t batch = 1;
  /// Of gemm. With none, there is no bias either.
  Activation activation = Activation::none;
  Group group = Group::suite;

  /// The leading dimensions of gemm's operands.
  std::int64_t lda() const { return trans_a ? k : m; }
  std::int64_t ldb() const { return trans_b ? n : k; }

  /// In elements.
  std::vector<std::int64_t> input_sizes() const;
  std::int64_t output_size() const;
  /// The elements that must be read, plus those that must be written.
  std::int64_t traffic() const;
  /// Of gemm.
  double flops() const { return 2.0 * batch * m * n * k; }

  friend bool operator==(const BlasProblem&, const BlasProblem&) = default;
};

inline BlasProblem with_epilogue(BlasProblem product, Activation activation) {
  product.activation = activation;
  return product;
}

std::string_view name_of(BlasRoutine routine);
std::string_view name_of(Group group);
/// "gemm NT 32x32x60000".
std::string to_string(const BlasProblem& problem);

}  // namespace bench
