#include "tuner/measure/long_sums.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>
#include <tilewright/creation.hpp>

#include "core/element.hpp"
#include "core/layout.hpp"

namespace tilewright::tuner {
namespace {

/// A few milliseconds of work on a CPU.
constexpr int64_t capacity = 1 << 22;
/// Sizes that are equal modulo this are aligned alike.
constexpr int64_t alignment = 16;
/// A scan's error shows in its last results, and reading them all would take longer than the scan.
constexpr int64_t results_read = 64;

/// Relative. float64 may lose as many of its last bits as float32 may.
double tolerance_of(DType dtype) {
  if (dtype == float64) return 0x1p-29 * 1e-5;
  return dtype == float32 ? 1e-5 : dtype == float16 ? 0x1p-10 : 0x1p-7;
}

Sizes lengthen(Sizes sizes, const std::string& summed) {
  int64_t& lines = summed == "M" ? sizes.n : sizes.m;
  lines = std::min(lines, alignment + lines % alignment);
  sizes[summed] = (capacity / lines / alignment - 1) * alignment + sizes[summed] % alignment;
  sizes.batch = 1;
  return sizes;
}

}  // namespace

void LongSums::make_arrays() {
  uint64_t bits = 0;
  core::store_element(dtype_, element, &bits);
  held_ = core::load_element(dtype_, &bits).as<double>();
  // From the host, so that the check depends on no other kernel.
  const size_t size = size_of(dtype_);
  std::vector<char> bytes(capacity * size);
  for (size_t at = 0; at < bytes.size(); at += size)
    std::copy_n(reinterpret_cast<const char*>(&bits), size, &bytes[at]);
  a_ = array(bytes.data(), capacity, {capacity}, dtype_, context_);
  b_ = array(bytes.data(), capacity, {capacity}, dtype_, context_);
  result_ = empty({capacity}, dtype_, context_);
}

std::string LongSums::verify(const Template& tmpl, const Sizes& like,
                             const std::function<void(const Statement&)>& run) {
  const kernels::Exercise& exercise = tmpl.exercise;
  // Both kinds run along their second operand, a vector.
  const std::string& summed = exercise.b;
  const bool reduces = summed.size() == 1 && exercise.result.find(summed) == std::string::npos;
  if (!is_floating(dtype_) || !(reduces || exercise.accumulates)) return "";
  if (held_ == 0) make_arrays();

  const Sizes sizes = lengthen(like, summed);
  const auto view = [&](const Array& all, const std::string& axes) {
    const Shape shape = kernels::shape_of(axes, sizes);
    return all[Slice{0, core::count(shape)}].reshape(shape);
  };
  const Array target = view(result_, exercise.result);
  run(assign(target, exercise.express(view(a_, exercise.a), view(b_, exercise.b))));

  int64_t at = std::max<int64_t>(target.size() - results_read, 0);
  for (const double found : result_[Slice{at, target.size()}].to_vector<double>()) {
    const int64_t terms = reduces ? sizes[summed] : ++at;
    const double expected = static_cast<double>(terms) * (reduces ? held_ * held_ : held_);
    const double error = std::abs(found / expected - 1);
    if (!(error <= tolerance_of(dtype_))) {
      return fmt::format("its sum of {} equal terms is off by {:.1e}, relatively, at {}", terms,
                         error, format_sizes(tmpl, sizes));
    }
  }
  return "";
}

}  // namespace tilewright::tuner
