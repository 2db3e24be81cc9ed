#include "tuner/measure/operands.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include <fmt/core.h>
#include <tilewright/creation.hpp>

#include "core/element.hpp"
#include "core/layout.hpp"
#include "support/random.hpp"

namespace tilewright::tuner {
namespace {

constexpr int64_t guard = 256;
/// The random values repeat after this prime, which no tile or stride shares a factor with.
constexpr int64_t period = 1'000'003;
constexpr int64_t b_start = 4099;

/// From -1 to 1, or a small integer; exactly as the dtype holds it.
double draw(Random& random, DType dtype) {
  double value = 2 * uniform(random) - 1;
  if (!is_floating(dtype))
    value = std::trunc(is_signed_integer(dtype) ? 3 * value : std::abs(2 * value));
  uint64_t bits = 0;
  core::store_element(dtype, value, &bits);
  return core::load_element(dtype, &bits).as<double>();
}

/// Floats are converted here, since any dtype to any is slow.
std::vector<double> read_doubles(const Array& array) {
  const DType dtype = array.dtype();
  if (dtype == float32) {
    const std::vector<float> floats = array.to_vector<float>();
    return {floats.begin(), floats.end()};
  }
  constexpr int64_t patterns = 1 << 16;
  if (size_of(dtype) != 2 || array.size() < 4 * patterns) return array.to_vector<double>();
  std::vector<double> table(patterns);
  for (int64_t bits = 0; bits < patterns; ++bits)
    table[bits] = core::load_element(dtype, &bits).as<double>();
  std::vector<uint16_t> stored(array.size());
  array.read(stored.data());
  std::vector<double> values(stored.size());
  std::ranges::transform(stored, values.begin(), [&](uint16_t bits) { return table[bits]; });
  return values;
}

int64_t count_of(const std::string& axes, const Sizes& sizes) {
  return core::count(kernels::shape_of(axes, sizes));
}

}  // namespace

/// `count` elements that repeat `values`.
std::vector<char> Operands::encode(std::span<const double> values, int64_t count) const {
  const size_t size = size_of(dtype_);
  std::vector<char> bytes(count * size);
  size_t done = 0;
  for (const double value : values.first(std::min<size_t>(values.size(), count))) {
    core::store_element(dtype_, value, &bytes[done]);
    done += size;
  }
  for (; done < bytes.size(); done *= 2)
    std::memcpy(&bytes[done], bytes.data(), std::min(done, bytes.size() - done));
  return bytes;
}

std::span<const double> Operands::values(int64_t count) {
  const int64_t made = std::ssize(values_);
  values_.resize(std::max(count, made));
  for (int64_t at = made; at < count; ++at)
    values_[at] = at < period ? draw(random_, dtype_) : values_[at - period];
  return std::span(values_).first(count);
}

void Operands::reserve(int64_t count) {
  if (count <= capacity_) return;
  // Doubling saves uploads, but must not ask for much more than a large shape needs.
  capacity_ = std::max(count, std::min<int64_t>(2 * capacity_, 1 << 24));
  a_ = b_ = result_ = Array();
  const int64_t cycle = std::min(period, capacity_);
  const auto upload = [&](int64_t start) {
    const std::vector<char> bytes = encode(values(start + cycle).subspan(start), cycle);
    Array all = empty({capacity_}, dtype_, context_);
    for (int64_t at = 0; at < capacity_; at += cycle)
      all[Slice{at, std::min(at + cycle, capacity_)}].write(bytes.data());
    return all;
  };
  a_ = upload(0);
  b_ = upload(b_start);
  result_ = empty({capacity_ + 2 * guard}, dtype_, context_);
}

Statement Operands::statement(const Template& tmpl, const Sizes& sizes) {
  const kernels::Exercise& exercise = tmpl.exercise;
  reserve(std::max({count_of(exercise.a, sizes), count_of(exercise.b, sizes),
                    count_of(exercise.result, sizes)}));
  const auto view = [&](const Array& all, int64_t start, const std::string& axes) {
    return all[Slice{start, start + count_of(axes, sizes)}].reshape(kernels::shape_of(axes, sizes));
  };
  return assign(view(result_, guard, exercise.result),
                exercise.express(view(a_, 0, exercise.a), view(b_, 0, exercise.b)));
}

std::string Operands::verify(const Template& tmpl, const Sizes& sizes,
                             const std::function<void(const Statement&)>& run) {
  const Statement exercise = statement(tmpl, sizes);
  const int64_t count = exercise.target().size();
  const Array guarded = result_[Slice{0, count + 2 * guard}];
  const double poison = is_floating(dtype_) ? NAN : 101;
  guarded.write(encode({&poison, 1}, guarded.size()).data());
  run(exercise);

  const std::vector<double> found = read_doubles(guarded);
  const auto untouched = [&](double value) {
    return is_floating(dtype_) ? std::isnan(value) : value == poison;
  };
  if (!std::all_of(found.begin(), found.begin() + guard, untouched) ||
      !std::all_of(found.end() - guard, found.end(), untouched)) {
    return fmt::format("it wrote outside its result at {}", format_sizes(tmpl, sizes));
  }
  const int64_t in_a = count_of(tmpl.exercise.a, sizes), in_b = count_of(tmpl.exercise.b, sizes);
  const std::span<const double> operands = values(std::max(in_a, b_start + in_b));
  const kernels::Outcome outcome{operands.first(in_a), operands.subspan(b_start, in_b),
                                 std::span(found).subspan(guard, count)};
  if (kernels::is_right(tmpl.exercise, sizes, dtype_, outcome, precision_)) return "";
  return fmt::format("it gave a wrong result at {}", format_sizes(tmpl, sizes));
}

}  // namespace tilewright::tuner
