#include "tuner/measure/operands.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include <tilewright/creation.hpp>

#include "core/element.hpp"
#include "core/layout.hpp"
#include "runtime/templates.hpp"
#include "support/random.hpp"

namespace tilewright::tuner {
namespace {

constexpr int64_t guard = 256;
/// The random values repeat after this prime, which no tile or stride shares a factor with.
constexpr int64_t period = 1'000'003;
/// How much later each input starts in them.
constexpr int64_t input_shift = 4099;

/// From -1 to 1, or a small integer; exactly as the dtype holds it.
double draw(Random& random, DType dtype) {
  double value = 2 * uniform(random) - 1;
  if (!is_floating(dtype))
    value = std::trunc(is_signed_integer(dtype) ? 3 * value : std::abs(2 * value));
  return rounded_to(dtype, value);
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

/// Makes `arrays[index]` hold at least `length` elements, by `make` if it does not. That drops
/// the later arrays.
void reserve(std::vector<Array>& arrays, size_t index, int64_t length,
             const std::function<Array(int64_t)>& make) {
  if (index == arrays.size()) return arrays.push_back(make(length));
  const int64_t before = arrays[index].size();
  if (length <= before) return;
  arrays.resize(index);  // The device may have no room for both the old and the new.
  // Doubling saves uploads, but must not ask for much more than a large shape needs.
  arrays.push_back(make(std::max(length, std::min<int64_t>(2 * before, 1 << 24))));
}

Array view_of(const Array& all, int64_t start, const Shape& shape) {
  return all[Slice{start, start + core::count(shape)}].reshape(shape);
}

}  // namespace

double rounded_to(DType dtype, double value) {
  uint64_t bits = 0;
  core::store_element(dtype, value, &bits);
  return core::load_element(dtype, &bits).as<double>();
}

Operands::Operands(Context context, DType dtype, std::optional<double> element)
    : context_(std::move(context)), dtype_(dtype) {
  if (element) element_ = rounded_to(dtype, *element);
}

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
  values_.resize(std::max(count, made), element_.value_or(0));
  for (int64_t at = made; at < count && !element_; ++at)
    values_[at] = at < period ? draw(random_, dtype_) : values_[at - period];
  return std::span(values_).first(count);
}

/// From the host, so that no check depends on another kernel.
Array Operands::make_input(size_t index, int64_t length) {
  const int64_t start = static_cast<int64_t>(index) * input_shift;
  const int64_t cycle = std::min(period, length);
  const std::vector<char> bytes =
      encode(values(start + (element_ ? 1 : cycle)).subspan(start), cycle);
  Array all = empty({length}, dtype_, context_);
  for (int64_t at = 0; at < length; at += cycle)
    all[Slice{at, std::min(at + cycle, length)}].write(bytes.data());
  return all;
}

std::vector<Array> Operands::targets(const Template& tmpl, const Sizes& sizes) {
  std::vector<Array> views;
  for (const Shape& shape : tmpl.exercise.outputs(sizes)) {
    const size_t index = views.size();
    reserve(outputs_, index, core::count(shape) + 2 * guard,
            [&](int64_t length) { return empty({length}, dtype_, context_); });
    views.push_back(view_of(outputs_[index], guard, shape));
  }
  return views;
}

Statement Operands::statement(const Template& tmpl, const Sizes& sizes) {
  std::vector<Array> views;
  for (const Shape& shape : tmpl.exercise.inputs(sizes)) {
    const size_t index = views.size();
    reserve(inputs_, index, core::count(shape),
            [&](int64_t length) { return make_input(index, length); });
    views.push_back(view_of(inputs_[index], 0, shape));
  }
  return assign(targets(tmpl, sizes), runtime::express(views, tmpl.exercise.express));
}

std::vector<std::span<const double>> Operands::host_inputs(const Template& tmpl,
                                                           const Sizes& sizes) {
  const std::vector<Shape> shapes = tmpl.exercise.inputs(sizes);
  int64_t longest = 0;
  for (const Shape& shape : shapes) longest = std::max(longest, core::count(shape));
  const std::span<const double> all = values(longest + std::ssize(shapes) * input_shift);
  std::vector<std::span<const double>> inputs;
  inputs.reserve(shapes.size());
  for (const Shape& shape : shapes)
    inputs.push_back(all.subspan(inputs.size() * input_shift, core::count(shape)));
  return inputs;
}

std::optional<Operands::Outputs> Operands::run(const Template& tmpl, const Sizes& sizes,
                                               const Launcher& launch) {
  const Statement exercise = statement(tmpl, sizes);
  const double poison = is_floating(dtype_) ? NAN : 101;
  std::vector<Array> guarded;
  for (const Shape& shape : tmpl.exercise.outputs(sizes)) {
    guarded.push_back(view_of(outputs_[guarded.size()], 0, {core::count(shape) + 2 * guard}));
    guarded.back().write(encode({&poison, 1}, guarded.back().size()).data());
  }
  launch(exercise);

  const auto is_untouched = [&](double value) {
    return is_floating(dtype_) ? std::isnan(value) : value == poison;
  };
  Outputs outputs;
  for (const Array& each : guarded) {
    std::vector<double>& found = outputs.emplace_back(read_doubles(each));
    if (!std::all_of(found.begin(), found.begin() + guard, is_untouched) ||
        !std::all_of(found.end() - guard, found.end(), is_untouched))
      return std::nullopt;
    found.resize(found.size() - guard);
    found.erase(found.begin(), found.begin() + guard);
  }
  return outputs;
}

}  // namespace tilewright::tuner
