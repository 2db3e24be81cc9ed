#include "bench/harness/check.hpp"

#include <algorithm>
#include <cmath>
#include <future>
#include <mutex>
#include <stdexcept>
#include <thread>

#include <fmt/core.h>

#include "support/random.hpp"

namespace bench {
namespace {

using DeviationOf = std::function<Deviation(const Elements&)>;
using Vector = std::vector<double>;

/// The worst error may be this many times the bound on the typical one.
constexpr double outlier = 4;

/// Calls `work(first, end)` on parts of [0, size), in as many threads as the elements read repay.
void in_parallel(std::int64_t size, std::int64_t elements, const auto& work) {
  static const std::int64_t cores = std::max(std::thread::hardware_concurrency(), 1U);
  const std::int64_t parts = std::clamp<std::int64_t>(elements >> 20, 1, cores);
  std::vector<std::future<void>> others;
  for (std::int64_t i = 1; i < parts; ++i) {
    others.push_back(
        std::async(std::launch::async, work, size * i / parts, size * (i + 1) / parts));
  }
  work(0, size / parts);
}

/// Calls the job once. The result is valid until the next call: fresh memory is slow to touch.
Bytes borrow_output(const Job& job, std::size_t bytes) {
  static std::vector<std::byte> output;
  if (output.size() < bytes) output = std::vector<std::byte>(bytes);
  job.take_turn();
  job.call();
  job.read(output.data());
  return Bytes(output).first(bytes);
}

/// Away from zero, so that every column counts; and of length one, so that errors keep their size.
Vector random_probe(std::int64_t size) {
  tw::Random random(2);
  Vector values(size);
  double squares = 0;
  for (double& value : values) {
    const double magnitude = tw::uniform(random, 0.5, 1.5);
    value = std::copysign(magnitude, tw::uniform(random, -1, 1));
    squares += value * value;
  }
  for (double& value : values) value /= std::sqrt(squares);
  return values;
}

/// op(matrix) * x, for one matrix of a column-major stack. op(matrix) has `rows` rows.
Vector multiply(const Elements& stack, bool transposed, std::size_t rows, const Vector& x,
                std::int64_t matrix = 0) {
  Vector y(rows);
  const std::int64_t columns = x.size(), elements = rows * columns;
  in_parallel(rows, elements, [&](std::int64_t first, std::int64_t end) {
    Vector part(end - first);
    if (transposed) {
      std::int64_t at = matrix * elements + first * columns;
      for (double& result : part) {
        double sum = 0;
        for (double factor : x) sum += stack[at++] * factor;
        result = sum;
      }
    } else {
      for (std::int64_t column = 0; column < columns; ++column) {
        std::int64_t at = matrix * elements + column * rows + first;
        for (double& sum : part) sum += stack[at++] * x[column];
      }
    }
    std::copy(part.begin(), part.end(), y.begin() + first);
  });
  return y;
}

/// A NaN among the errors shows in the typical one.
Deviation gather(std::int64_t size, auto error_at) {
  double all_squares = 0, worst_of_all = 0;
  std::mutex mutex;
  in_parallel(size, size, [&](std::int64_t first, std::int64_t end) {
    double squares = 0, worst = 0;
    for (std::int64_t i = first; i < end; ++i) {
      const double error = std::abs(error_at(i));
      squares += error * error;
      worst = std::max(worst, error);
    }
    const std::scoped_lock lock(mutex);
    all_squares += squares;
    worst_of_all = std::max(worst_of_all, worst);
  });
  return {std::sqrt(all_squares / size), worst_of_all};
}

double activate(Activation activation, double x) {
  if (activation == Activation::relu) return std::max(x, 0.0);
  return x * (1 + std::tanh(gelu_scale * (x + gelu_cubic * x * x * x))) / 2;
}

/// The size of a sum of that many products. The expected values themselves are a poor scale: a few
/// of them may all cancel by chance.
double typical_sum(std::int64_t terms) { return std::sqrt(terms) / 3; }

/// Compares output * probe with `expected`, which holds a vector for each matrix of the output.
DeviationOf compare_product(std::vector<Vector> expected, Vector probe, std::int64_t terms) {
  return [expected = std::move(expected), probe = std::move(probe), terms](const Elements& output) {
    Vector errors;
    for (std::size_t matrix = 0; matrix < expected.size(); ++matrix) {
      const Vector actual = multiply(output, false, expected[matrix].size(), probe, matrix);
      for (std::size_t i = 0; i < actual.size(); ++i) {
        errors.push_back(actual[i] - expected[matrix][i]);
      }
    }
    return gather(errors.size(), [&](std::int64_t i) { return errors[i] / typical_sum(terms); });
  };
}

DeviationOf compare_elements(std::int64_t size, auto expected) {
  return [=](const Elements& output) {
    return gather(size, [&](std::int64_t i) { return output[i] - expected(i); });
  };
}

/// How many terms are summed into each element of the output.
std::int64_t depth(const BlasProblem& p) {
  if (p.routine == BlasRoutine::gemv) return p.trans_a ? p.m : p.n;
  return p.routine == BlasRoutine::dot ? p.m : p.k;
}

DeviationOf compare_gemm(const BlasProblem& p, const Elements& a, const Elements& b) {
  const Vector probe = random_probe(p.n);
  std::vector<Vector> expected(p.batch);
  for (std::int64_t i = 0; i < p.batch; ++i) {
    expected[i] = multiply(a, p.trans_a, p.m, multiply(b, p.trans_b, p.k, probe, i), i);
  }
  return compare_product(std::move(expected), probe, p.k);
}

DeviationOf comparison_for(const BlasProblem& p, const Operands& operands) {
  const auto input = [&](std::size_t i) {
    return Elements(operands.dtype, i < operands.inputs.size() ? operands.inputs[i] : Bytes());
  };
  const Elements a = input(0), b = input(1), c = input(2);
  const Elements before(operands.dtype, operands.output);

  switch (p.routine) {
    case BlasRoutine::gemm:
      return compare_gemm(p, a, b);
    case BlasRoutine::gemv: {
      const Vector x = multiply(b, false, depth(p), {1});
      return compare_product({multiply(a, p.trans_a, p.output_size(), x)}, {1}, depth(p));
    }
    case BlasRoutine::dot: {
      double sum = 0;
      for (std::int64_t i = 0; i < p.m; ++i) sum += a[i] * b[i];
      return compare_product({Vector{sum}}, {1}, p.m);
    }
    case BlasRoutine::transpose: {
      const Vector probe = random_probe(p.m);
      return compare_product({multiply(a, true, p.n, probe)}, probe, 1);
    }
    case BlasRoutine::axpy:
      return compare_elements(p.m, [=](std::int64_t i) { return before[i] + alpha * a[i]; });
    case BlasRoutine::fused:
      return compare_elements(
          p.m, [=](std::int64_t i) { return a[i] * b[i] + b[i] * c[i] - a[i] * c[i]; });
    case BlasRoutine::copy:
      return compare_elements(p.m, [=](std::int64_t i) { return a[i]; });
  }
  throw std::logic_error("unknown routine");
}

/// Rounding errors grow as a random walk. The bound is several times what a plain loop gives, yet
/// for the suite's float32 products well under the error of TF32.
double tolerance(const BlasProblem& p, const Mode& mode) {
  const double in_sum = limits_of(mode.dtype == tw::float64 ? tw::float64 : tw::float32).epsilon();
  const double on_host = limits_of(tw::float64).epsilon();
  const double of_inputs = mode == tf32 ? 0x1p-10 : 0;
  const double of_output = 0.75 * limits_of(mode.dtype).epsilon();
  return of_inputs + of_output + in_sum * (8 + 2 * std::sqrt(depth(p))) +
         on_host * 2 * std::sqrt(p.m + p.n + p.k);
}

void require_within(const Deviation& deviation, double bound, const Job& job) {
  if (deviation.typical <= bound && deviation.worst <= outlier * bound) return;
  throw std::runtime_error(fmt::format(
      "{} gives a wrong result: errors of {:.1e}, at worst {:.1e}; the bounds are {:.1e}, {:.1e}",
      job.name, deviation.typical, deviation.worst, bound, outlier * bound));
}

}  // namespace

Check::Check(const BlasProblem& problem, const Operands& operands, tw::Precision precision)
    : deviation_of_(comparison_for(problem, operands)),
      dtype_(operands.dtype),
      output_bytes_(operands.output.size()),
      tolerance_(tolerance(problem, {operands.dtype, precision})) {}

double Check::operator()(const Job& job) const {
  const Deviation deviation = deviation_of_({dtype_, borrow_output(job, output_bytes_)});
  require_within(deviation, tolerance_, job);
  return deviation.typical;
}

EpilogueCheck::EpilogueCheck(const BlasProblem& problem, const Operands& operands,
                             tw::Precision precision, const Job& bare)
    : problem_(problem),
      operands_(operands),
      product_(output_of(bare, operands.output.size())),
      tolerance_(tolerance(problem, {operands.dtype, precision})) {
  require_within(comparison_for(problem, operands)({operands.dtype, product_}), tolerance_, bare);
}

void EpilogueCheck::operator()(const Job& fused, Activation activation) const {
  const tw::DType dtype = operands_.dtype;
  const Elements product(dtype, product_), bias(dtype, operands_.inputs[2]);
  const Elements actual(dtype, borrow_output(fused, product_.size()));
  const double typical = typical_sum(problem_.k);
  const auto error_at = [&](std::int64_t i) {
    const double expected = activate(activation, product[i] + bias[i % problem_.m]);
    return (actual[i] - expected) / (typical + std::abs(expected));
  };
  // The two products may each be off by the tolerance.
  require_within(gather(problem_.output_size(), error_at), 2 * tolerance_, fused);
}

std::vector<std::byte> output_of(const Job& job, std::size_t bytes) {
  const Bytes output = borrow_output(job, bytes);
  return {output.begin(), output.end()};
}

void require_output(const Job& job, Bytes expected) {
  const Bytes actual = borrow_output(job, expected.size());
  const auto difference = std::mismatch(actual.begin(), actual.end(), expected.begin());
  if (difference.first == actual.end()) return;
  throw std::runtime_error(fmt::format("{} gives a wrong result, from byte {} on", job.name,
                                       difference.first - actual.begin()));
}

}  // namespace bench
