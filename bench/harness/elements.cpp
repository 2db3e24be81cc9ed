#include "bench/harness/elements.hpp"

#include <cmath>

#include "core/element.hpp"

namespace bench {
namespace {

template <tw::DType dtype>
const float* short_values() {
  static const std::vector<float> table = [] {
    std::vector<float> values(1 << 16);
    std::uint16_t bits = 0;
    for (float& value : values) {
      value = tw::core::load_element(dtype, &bits).as<float>();
      ++bits;
    }
    return values;
  }();
  return table.data();
}

}  // namespace

Elements::Elements(tw::DType dtype, Bytes bytes)
    : data_(bytes.data()), wide_(dtype == tw::float64) {
  if (dtype == tw::float16) short_values_ = short_values<tw::float16>();
  if (dtype == tw::bfloat16) short_values_ = short_values<tw::bfloat16>();
}

void store(tw::DType dtype, std::span<std::byte> bytes, std::int64_t i, double value) {
  tw::core::store_element(dtype, value, &bytes[i * size_of(dtype)]);
}

double Limits::epsilon() const { return std::ldexp(1, 1 - digits); }
double Limits::min() const { return std::ldexp(1, 2 - max_exponent); }
double Limits::max() const { return std::ldexp(2 - epsilon(), max_exponent - 1); }

Limits limits_of(tw::DType dtype) {
  if (dtype == tw::float16) return {11, 16};
  if (dtype == tw::bfloat16) return {8, 128};
  return dtype == tw::float32 ? Limits{24, 128} : Limits{53, 1024};
}

}  // namespace bench
