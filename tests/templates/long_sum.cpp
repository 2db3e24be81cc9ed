#include "tests/templates/long_sum.hpp"

#include <cmath>

#include <fmt/core.h>

namespace tilewright::test {
namespace {

double tolerance_of(DType dtype) {
  if (dtype == float64) return 0x1p-29 * 1e-5;
  return dtype == float32 ? 1e-5 : dtype == float16 ? 0x1p-10 : 0x1p-7;
}

}  // namespace

LongSums::LongSums(const Context& context, DType dtype, int64_t lines, int64_t length, bool down)
    : lines_(lines), length_(length), down_(down), values_(lines * length) {
  Random random(length);
  for (int64_t at = 0; at < lines * length; ++at) {
    const int64_t line = down ? at % lines : at / length;
    // Small enough for float16 to hold the sum.
    const double term = 0.01 + 0.001 * static_cast<double>(line % 5);
    const double ulps = dtype == float64 ? 0x1p-52 : 0x1p-23;
    values_[at] = term * (1 + ulps * static_cast<double>(draw(random, 0, 3)));
  }
  const Shape shape = lines == 1 ? Shape{length}
                      : down     ? Shape{length, lines}
                                 : Shape{lines, length};
  terms_ = upload(values_, shape, dtype, context);
  values_ = download(terms_);
}

AssertionResult LongSums::are_totals(const Array& found, double scale) const {
  return compare(found, false, scale);
}

AssertionResult LongSums::are_running_sums(const Array& found) const {
  return compare(found, true, 1);
}

AssertionResult LongSums::compare(const Array& found, bool running, double scale) const {
  const Values results = download(found);
  const double tolerance = tolerance_of(found.dtype());
  for (int64_t line = 0; line < lines_; ++line) {
    // Two levels, since even `long double` would lose too much to be float64's reference.
    long double earlier = 0;
    long double recent = 0;
    for (int64_t step = 0; step < length_; ++step) {
      const int64_t at = down_ ? step * lines_ + line : line * length_ + step;
      if (step % 1024 == 0) earlier += std::exchange(recent, 0);
      recent += values_[at];
      if (!running && step < length_ - 1) continue;
      const double expected = scale * static_cast<double>(earlier + recent);
      const double result = results.at(running ? at : line);
      if (std::abs(result - expected) <= tolerance * expected) continue;
      return testing::AssertionFailure()
             << fmt::format("{} terms of line {} in {} give {}, not {}", step + 1, line,
                            name_of(found.dtype()), result, expected);
    }
  }
  return testing::AssertionSuccess();
}

AssertionResult sums_accurately(const Context& context, const std::string& template_name,
                                const Candidate& candidate, DType dtype) {
  const int64_t lines = template_name.ends_with("1d") ? 1 : 5;
  const int64_t length = (is_simulated() ? 10'000 : 3'000'000) / lines + 1;
  const LongSums sums(context, dtype, lines, length, template_name == "reduce_2d_cols");
  context.queue().set_override(template_name, dtype, candidate);
  const bool scans = template_name == "scan_1d";
  const Array result = scans ? cumsum(sums.terms()) : sum(sums.terms(), sums.axis());
  const Array target = empty(result.shape(), dtype, context);
  const Statement statement = assign(target, result);
  const StepInfo step = explain(statement).at(0);
  if (step.template_name != template_name || step.candidate.variant != candidate.variant)
    return testing::AssertionFailure() << step.template_name << " ran instead";
  enqueue(statement);
  return (scans ? sums.are_running_sums(target) : sums.are_totals(target))
         << "; " << template_name << " " << to_string(candidate);
}

}  // namespace tilewright::test
