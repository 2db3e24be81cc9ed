#include "kernel/exercise.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "expression/elementwise.hpp"

namespace tilewright::kernels {
namespace {

using core::Sizes;

/// An operand seen as a matrix: along the axis that it keeps to itself, and along the others.
struct Matrix {
  std::span<const double> values;
  int64_t own_stride;
  int64_t depth_stride;

  double at(int64_t own, int64_t depth) const {
    return values[own * own_stride + depth * depth_stride];
  }
};

int64_t extent_of(char axis, const Sizes& sizes) {
  return axis == 0 ? 1 : sizes[std::string_view(&axis, 1)];
}

int64_t stride_of(std::string_view axes, char axis, const Sizes& sizes) {
  if (axes.find(axis) == std::string_view::npos) return 0;
  return axes.back() == axis ? 1 : extent_of(axes.back(), sizes);
}

/// The first axis of `axes` that `other` lacks; 0 if there is none.
char missing_axis(std::string_view axes, std::string_view other) {
  const size_t at = axes.find_first_not_of(other);
  return at == std::string_view::npos ? '\0' : axes[at];
}

double epsilon_of(DType dtype) {
  if (!is_floating(dtype)) return 0;
  return std::ldexp(1, dtype == float64   ? -52
                       : dtype == float32 ? -23
                       : dtype == float16 ? -10
                                          : -7);
}

bool is_elementwise_product(const Exercise& exercise, const Sizes& sizes, DType dtype,
                            const Outcome& outcome) {
  const auto view = [&](std::string_view axes, std::span<const double> values) {
    return Matrix{values, stride_of(axes, 'M', sizes), stride_of(axes, 'N', sizes)};
  };
  const Matrix a = view(exercise.a, outcome.a);
  const Matrix b = view(exercise.b, outcome.b);
  const double epsilon = epsilon_of(dtype);
  for (int64_t i = 0; i < sizes.m; ++i) {
    for (int64_t j = 0; j < sizes.n; ++j) {
      // Operands are of order 1, so a bound that is not relative also covers underflow.
      if (!(std::abs(outcome.result[i * sizes.n + j] - a.at(i, j) * b.at(i, j)) <= epsilon))
        return false;
    }
  }
  return true;
}

bool is_running_sum(DType dtype, const Outcome& outcome) {
  const double epsilon = epsilon_of(expression::working_dtype(dtype));
  const double last = epsilon_of(dtype);
  const double modulus = std::ldexp(1, 8 * static_cast<int>(size_of(dtype)));
  double sum = 0;
  double largest = 1;
  for (size_t at = 0; at < outcome.a.size(); ++at) {
    sum += outcome.a[at];
    largest = std::max(largest, std::abs(sum));
    double error = outcome.result[at] - (dtype == boolean ? std::min(sum, 1.0) : sum);
    if (error != 0 && is_integer(dtype)) error = std::fmod(error, modulus);
    // Each addition rounds a sum of at most `largest`, and the errors add up at random.
    if (!(std::abs(error) <= largest * (4 * epsilon * std::sqrt(at + 1) + last))) return false;
  }
  return true;
}

/// Checks C w = A (B w), as Freivalds does. With a vector as B, that is the plain check.
bool is_contraction(const Exercise& exercise, const Sizes& sizes, DType dtype,
                    const Outcome& outcome, Precision precision) {
  const char summed = missing_axis(exercise.a, exercise.result);
  const char row = missing_axis(exercise.a, exercise.b);
  const char column = missing_axis(exercise.b, exercise.a);
  const Matrix a{outcome.a, stride_of(exercise.a, row, sizes),
                 stride_of(exercise.a, summed, sizes)};
  const Matrix b{outcome.b, stride_of(exercise.b, column, sizes),
                 stride_of(exercise.b, summed, sizes)};
  const int64_t rows = extent_of(row, sizes);
  const int64_t columns = extent_of(column, sizes);
  const int64_t depth = extent_of(summed, sizes);

  // Runs through the matrix in the order of memory.
  const auto visit = [&](const Matrix& matrix, int64_t owns, const auto& use) {
    const bool own_inside = matrix.own_stride == 1;
    for (int64_t outer = 0; outer < (own_inside ? depth : owns); ++outer) {
      for (int64_t inner = 0; inner < (own_inside ? owns : depth); ++inner) {
        const int64_t own = own_inside ? inner : outer;
        const int64_t k = own_inside ? outer : inner;
        use(own, k, matrix.at(own, k));
      }
    }
  };
  std::minstd_rand random(columns);
  std::vector<double> weights(columns);
  for (double& weight : weights) weight = random() % 1024 < 512 ? -1 : 1;
  std::vector<double> projected(depth);
  visit(b, columns,
        [&](int64_t j, int64_t k, double value) { projected[k] += value * weights[j]; });
  std::vector<double> expected(rows);
  visit(a, rows, [&](int64_t i, int64_t k, double value) { expected[i] += value * projected[k]; });

  // Each of `depth` additions rounds a sum of about sqrt(depth), and the errors add up at random.
  const double sums = epsilon_of(expression::working_dtype(dtype)) * static_cast<double>(depth);
  // TF32 has the digits of float16.
  const double last = epsilon_of(precision == Precision::tf32 ? float16 : dtype) * std::sqrt(depth);
  const double tolerance = (std::min(sums, 256 * last) + 4 * last) * 2 * std::sqrt(columns);
  for (int64_t i = 0; i < rows; ++i) {
    double found = 0;
    for (int64_t j = 0; j < columns; ++j) found += outcome.result[i * columns + j] * weights[j];
    if (!(std::abs(found - expected[i]) <= tolerance)) return false;
  }
  return true;
}

}  // namespace

Shape shape_of(std::string_view axes, const Sizes& sizes) {
  Shape shape;
  if (sizes.batch > 1) shape.push_back(sizes.batch);
  for (const char axis : axes) shape.push_back(extent_of(axis, sizes));
  return shape;
}

bool is_right(const Exercise& exercise, const Sizes& sizes, DType dtype, const Outcome& outcome,
              Precision precision) {
  const auto check = [&](const Outcome& one) {
    if (exercise.accumulates) return is_running_sum(dtype, one);
    return missing_axis(exercise.a, exercise.result) == 0
               ? is_elementwise_product(exercise, sizes, dtype, one)
               : is_contraction(exercise, sizes, dtype, one, precision);
  };
  for (int64_t batch = 0; batch < sizes.batch; ++batch) {
    const auto part = [&](std::span<const double> all) {
      const size_t length = all.size() / sizes.batch;
      return all.subspan(batch * length, length);
    };
    if (!check({part(outcome.a), part(outcome.b), part(outcome.result)})) return false;
  }
  return true;
}

}  // namespace tilewright::kernels
