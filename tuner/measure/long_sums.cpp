#include "tuner/measure/long_sums.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

namespace tilewright::tuner {
namespace {

/// A few milliseconds of work on a CPU.
constexpr int64_t capacity = 1 << 22;
/// A scan's error shows in its last results, and reading them all would take longer than the scan.
constexpr int64_t results_read = 64;

/// Relative. float64 may lose as many of its last bits as float32 may.
double tolerance_of(DType dtype) {
  if (dtype == float64) return 0x1p-29 * 1e-5;
  return dtype == float32 ? 1e-5 : dtype == float16 ? 0x1p-10 : 0x1p-7;
}

Sizes lengthen(const Template& tmpl, Sizes sizes, const std::string& summed) {
  int64_t lines = 1;
  for (const kernels::SizeInfo& size : tmpl.sizes) {
    if (size.name == summed) continue;
    const int64_t value = sizes[size.name];
    sizes.set(size.name,
              size.is_batch ? 1 : std::min(value, size_alignment + value % size_alignment));
    lines *= sizes[size.name];
  }
  const int64_t blocks = std::max<int64_t>(capacity / lines / size_alignment - 1, 1);
  sizes.set(summed, blocks * size_alignment + sizes[summed] % size_alignment);
  return sizes;
}

}  // namespace

std::string LongSums::verify(const Template& tmpl, const Sizes& like, const Launcher& launch) {
  const std::optional<kernels::LongSum>& sum = tmpl.exercise.long_sum;
  if (!sum || !is_floating(dtype_)) return "";
  const Sizes sizes = lengthen(tmpl, like, sum->size);
  launch(operands_.statement(tmpl, sizes));

  const Array target = operands_.targets(tmpl, sizes).front().reshape({-1});
  int64_t at = std::max<int64_t>(target.size() - results_read, 0);
  for (const double found : target[Slice{at, target.size()}].to_vector<double>()) {
    const double expected = sum->expected(sizes, rounded_to(dtype_, element), at++);
    const double error = std::abs(found / expected - 1);
    if (!(error <= tolerance_of(dtype_))) {
      return fmt::format("its sum of {} equal terms is off by {:.1e}, relatively, at {}",
                         sizes[sum->size], error, format_sizes(tmpl, sizes));
    }
  }
  return "";
}

}  // namespace tilewright::tuner
