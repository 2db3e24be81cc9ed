// The reference is summed in long double, whose range and digits also exceed float64's on x86-64
// and AArch64 Linux, for a random sample of the product's elements.
#include <algorithm>
#include <cmath>
#include <stdexcept>

#include <fmt/core.h>

#include "bench/harness/check.hpp"
#include "bench/peers/peers.hpp"
#include "bench/peers/tilewright.hpp"
#include "bench/suites/samples.hpp"
#include "bench/suites/sections.hpp"
#include "support/random.hpp"

namespace bench {
namespace {

struct Exact {
  std::int64_t position = 0;
  long double sum = 0;
  long double sum_of_magnitudes = 0;
};

std::vector<Exact> exact_elements(const BlasProblem& p, const Sample& sample) {
  const Elements a(sample.dtype, sample.a), b(sample.dtype, sample.b);
  tw::Random random(4);
  std::vector<Exact> elements(2048);
  for (Exact& exact : elements) {
    exact.position = static_cast<std::int64_t>(tw::uniform(random, 0, p.output_size()));
    const std::int64_t row = exact.position % p.m, column = exact.position / p.m;
    for (std::int64_t i = 0; i < p.k; ++i) {
      const long double term = static_cast<long double>(a[row * p.k + i]) * b[column * p.k + i];
      exact.sum += term;
      exact.sum_of_magnitudes += std::abs(term);
    }
  }
  return elements;
}

void measure_errors(Accuracy& row, const std::vector<Exact>& elements, const Elements& output) {
  long double error_squares = 0, squares = 0;
  for (const Exact& exact : elements) {
    if (!std::isfinite(output[exact.position])) {
      row.not_finite += 1.0 / elements.size();
      continue;
    }
    const long double error = std::abs(output[exact.position] - exact.sum);
    error_squares += error * error;
    squares += exact.sum * exact.sum;
    row.worst = std::max<double>(row.worst, error / exact.sum_of_magnitudes);
  }
  row.error = std::sqrt(error_squares / squares);
}

/// Tilewright's, since a device may run a mode on other arithmetic than its name says.
std::string variant_of(const Job& job) {
  return job.explain ? job.explain().at(0).candidate.variant : "";
}

void measure_sample(Run& run, const std::vector<Contender>& libraries, const BlasProblem& problem,
                    const Sample& sample) {
  const std::vector<Exact> exact = exact_elements(problem, sample);
  for (const Contender& library : libraries) {
    run.attempt(fmt::format("accuracy of {}, {}", library.name, sample.name), [&] {
      const Job job = library.prepare(problem, sample.operands());
      Accuracy row{sample.name, library.name};
      measure_errors(row, exact, {sample.dtype, output_of(job, sample.output.size())});
      run.rows().accuracies.push_back(row);
      fmt::print("{:<10}{:<19}{:<12}{:>9.1e}{:>9.1e}{:>11.1f}%  {}\n", to_string(run.mode),
                 row.data, row.library, row.error, row.worst, 100 * row.not_finite,
                 variant_of(job));
      if (sample.name == "uniform") Check(problem, sample.operands(), run.mode.precision)(job);
    });
  }
}

std::string kind_of(double value) {
  if (std::isnan(value)) return "nan";
  return std::isfinite(value) ? "finite" : value > 0 ? "inf" : "-inf";
}

void measure_hazards(Run& run, const Contender& library, const BlasProblem& problem,
                     Sample sample) {
  const std::vector<Hazard> hazards = plant_hazards(problem, sample);
  const Job job = library.prepare(problem, sample.operands());
  const std::vector<std::byte> bytes = output_of(job, sample.output.size());
  const Elements output(sample.dtype, bytes);

  NonFinite row{library.name};
  const auto record = [&](const std::string& name, double actual, double expected) {
    row.outcomes.emplace_back(name, kind_of(actual));
    row.as_ieee = row.as_ieee && kind_of(actual) == kind_of(expected);
  };
  for (std::size_t i = 0; i < hazards.size(); ++i) {
    record(hazards[i].name, output[i], hazards[i].expected);
  }
  double others = 0;
  for (std::int64_t i = 0; i < problem.output_size(); ++i) {
    if (i % problem.m >= std::ssize(hazards)) others += output[i];
  }
  record("other rows", others, 0);

  run.rows().non_finite.push_back(row);
  fmt::print("{:<10}{:<19}{:<12}", to_string(run.mode), "not finite", row.library);
  for (const auto& [name, kind] : row.outcomes) fmt::print("  {}: {};", name, kind);
  fmt::print(" {} IEEE\n", row.as_ieee ? "as in" : "NOT as in");
  if (job.explain && run.mode.is_ieee() && !row.as_ieee) {
    throw std::runtime_error("infinities or NaN give a wrong result");
  }
}

void measure_mode(Run& run, const BlasProblem& problem) {
  std::vector<Contender> libraries{tilewright_library(run.context)};
  add_peer(libraries, vendor_blas(run), run);
  const std::vector<Sample> samples = finite_samples(problem, run.mode.dtype);
  for (const Sample& sample : samples) measure_sample(run, libraries, problem, sample);
  for (const Contender& library : libraries) {
    run.attempt("accuracy of " + library.name,
                [&] { measure_hazards(run, library, problem, samples[0]); });
  }
}

}  // namespace

void measure_accuracy(Run& run) {
  // On a GPU, large enough for the matrix units to be chosen.
  const std::int64_t side = run.gpu_suite() ? 1024 : 32;
  const BlasProblem problem{BlasRoutine::gemm, side, side, run.gpu_suite() ? 1024 : 256, true};
  fmt::print(
      "\nAccuracy of {}. error: |errors| / |results|, in the 2-norm;\n"
      "worst: the largest error of an element, over the sum of its terms' magnitudes.\n",
      to_string(problem));
  fmt::print("{:<10}{:<19}{:<12}{:>9}{:>9}{:>12}  {}\n", "mode", "data", "library", "error",
             "worst", "not finite", "variant");
  for (const Mode& mode : all_modes) {
    if (mode.dtype == tw::float64 && !run.context.device().has_float64()) continue;
    run.attempt("accuracy", [&] {
      run.enter(mode);
      measure_mode(run, problem);
    });
  }
}

}  // namespace bench
