#include "bench/check.hpp"

#include <cmath>
#include <limits>
#include <memory>
#include <stdexcept>

#include <fmt/core.h>

namespace bench {
namespace {

using ErrorOf = std::function<double(const void*)>;
using Vector = std::vector<double>;

Vector random_vector(std::int64_t size) {
  Random random(2);
  Vector values(size);
  // Away from zero, so that every column counts.
  for (double& value : values)
    value = std::copysign(random.uniform(0.5, 1.5), random.uniform(-1, 1));
  return values;
}

/// op(matrix) * x, where op(matrix) has `rows` rows and `matrix` is column-major.
template <class Real>
Vector multiply(const Real* matrix, bool transposed, std::size_t rows, const Vector& x) {
  Vector y(rows);
  if (transposed) {
    for (double& sum : y) {
      for (double factor : x) sum += *matrix++ * factor;
    }
  } else {
    for (double factor : x) {
      for (double& sum : y) sum += *matrix++ * factor;
    }
  }
  return y;
}

/// Compares output * probe with `expected`, whose elements are each a sum of `terms` products.
template <class Real>
ErrorOf compare_product(Vector expected, Vector probe, std::int64_t terms) {
  return [expected = std::move(expected), probe = std::move(probe), terms](const void* output) {
    const Vector actual = multiply(static_cast<const Real*>(output), false, expected.size(), probe);
    double squares = 0;
    for (std::size_t i = 0; i < actual.size(); ++i) squares += std::pow(actual[i] - expected[i], 2);
    // The expected values themselves are a poor scale: a few of them may all cancel by chance.
    const double typical = std::sqrt(terms) / 3;
    return std::sqrt(squares / actual.size()) / typical;
  };
}

template <class Real, class Formula>
ErrorOf compare_elements(std::int64_t size, Formula expected) {
  return [=](const void* output) {
    double worst = 0;
    for (std::int64_t i = 0; i < size; ++i) {
      const double error = std::abs(static_cast<const Real*>(output)[i] - expected(i));
      if (error > worst || std::isnan(error)) worst = error;
    }
    return worst;
  };
}

/// How many terms are summed into each element of the output.
std::int64_t depth(const Problem& p) {
  if (p.routine == Routine::gemv) return p.trans_a ? p.m : p.n;
  return p.routine == Routine::dot ? p.m : p.k;
}

template <class Real>
ErrorOf make_error_of(const Problem& p, const Operands& operands) {
  const auto elements = [](Bytes bytes) { return reinterpret_cast<const Real*>(bytes.data()); };
  const Real* a = elements(operands.inputs[0]);
  const Real* b = operands.inputs.size() > 1 ? elements(operands.inputs[1]) : nullptr;
  const Real* c = operands.inputs.size() > 2 ? elements(operands.inputs[2]) : nullptr;
  const Real* before = elements(operands.output);

  switch (p.routine) {
    case Routine::gemm: {
      const Vector probe = random_vector(p.n);
      const Vector b_probe = multiply(b, p.trans_b, p.k, probe);
      return compare_product<Real>(multiply(a, p.trans_a, p.m, b_probe), probe, p.n * p.k);
    }
    case Routine::gemv: {
      const Vector x(b, b + depth(p));
      return compare_product<Real>(multiply(a, p.trans_a, p.output_size(), x), {1}, depth(p));
    }
    case Routine::dot: {
      double sum = 0;
      for (std::int64_t i = 0; i < p.m; ++i) sum += double{a[i]} * b[i];
      return compare_product<Real>({sum}, {1}, p.m);
    }
    case Routine::transpose: {
      const Vector probe = random_vector(p.m);
      return compare_product<Real>(multiply(a, true, p.n, probe), probe, p.m);
    }
    case Routine::axpy:
      return compare_elements<Real>(p.m, [=](std::int64_t i) { return before[i] + alpha * a[i]; });
    case Routine::fused:
      return compare_elements<Real>(p.m, [=](std::int64_t i) {
        return double{a[i]} * b[i] + double{b[i]} * c[i] - double{a[i]} * c[i];
      });
    case Routine::copy:
      return compare_elements<Real>(p.m, [=](std::int64_t i) { return double{a[i]}; });
  }
  throw std::logic_error("unknown routine");
}

/// Rounding errors grow as a random walk. The bound is several times what a plain loop in the dtype
/// gives, yet for the suite's products well under the error of TF32.
double tolerance(const Problem& p, tilewright::DType dtype) {
  const double in_library = dtype == tilewright::float32 ? std::numeric_limits<float>::epsilon()
                                                         : std::numeric_limits<double>::epsilon();
  const double on_host = std::numeric_limits<double>::epsilon();
  return in_library * (8 + 2 * std::sqrt(depth(p))) + on_host * 2 * std::sqrt(p.m + p.n + p.k);
}

}  // namespace

Check::Check(const Problem& problem, const Operands& operands)
    : error_of_(operands.dtype == tilewright::float32 ? make_error_of<float>(problem, operands)
                                                      : make_error_of<double>(problem, operands)),
      output_bytes_(operands.output.size()),
      tolerance_(tolerance(problem, operands.dtype)) {}

double Check::operator()(const Job& job) const {
  const auto output = std::make_unique_for_overwrite<std::byte[]>(output_bytes_);
  job.take_turn();
  job.call();
  job.read(output.get());
  const double error = error_of_(output.get());
  if (error <= tolerance_) return error;
  throw std::runtime_error(fmt::format("{} gives a wrong result: the error is {:.1e}, above {:.1e}",
                                       job.name, error, tolerance_));
}

}  // namespace bench
