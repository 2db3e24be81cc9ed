#include "tuner/measure/operands.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include <tilewright/creation.hpp>

#include "core/element.hpp"
#include "core/layout.hpp"
#include "driver/opencl.hpp"
#include "runtime/templates.hpp"
#include "support/random.hpp"

namespace tilewright::tuner {
namespace {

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

/// Elements from `start` on, as an array that starts its buffer.
Array sub_buffer_of(const Array& all, int64_t start, const Shape& shape) {
  const size_t size = size_of(all.dtype());
  const cl_buffer_region region{start * size, (all.size() - start) * size};
  cl_int status = CL_SUCCESS;
  const cl::Buffer part(
      clCreateSubBuffer(all.native(), 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &status));
  driver::check(status, "making a sub-buffer");
  return adopt(part(), shape, all.dtype(), all.context());
}

/// The elements before and after each output. A sub-buffer must start at a well aligned byte.
int64_t guard_of(const Template& tmpl) { return tmpl.exercise.needs_whole_buffers ? 4096 : 256; }

double poison_of(DType dtype) { return is_floating(dtype) ? NAN : rounded_to(dtype, 101); }

}  // namespace

kernels::Bounds range_of(const kernels::Filling& filling, DType dtype, const Sizes& sizes) {
  if (filling.range) return filling.range(sizes);
  if (is_floating(dtype)) return {-1, 1};
  return is_signed_integer(dtype) ? kernels::Bounds{-2, 2} : kernels::Bounds{0, 1};
}

std::vector<double> draw_within(kernels::Bounds range, DType dtype, size_t seed, int64_t count) {
  const bool is_whole = !is_floating(dtype);
  const double lowest = is_whole ? std::ceil(range.lowest) : range.lowest;
  const double span = (is_whole ? std::floor(range.highest) + 1 : range.highest) - lowest;
  Random random(seed);
  std::vector<double> values(count);
  for (double& value : values) {
    const double step = span * uniform(random);
    value = lowest + (is_whole ? std::floor(step) : step);
  }
  return values;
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

std::vector<char> encode_elements(DType dtype, std::span<const double> values, int64_t count) {
  const size_t size = size_of(dtype);
  std::vector<char> bytes(count * size);
  size_t done = 0;
  for (const double value : values.first(std::min<size_t>(values.size(), count))) {
    core::store_element(dtype, value, &bytes[done]);
    done += size;
  }
  for (; done < bytes.size(); done *= 2)
    std::memcpy(&bytes[done], bytes.data(), std::min(done, bytes.size() - done));
  return bytes;
}

double largest_finite(std::span<const double> values) {
  double largest = 0;
  for (const double value : values) {
    if (std::isfinite(value)) largest = std::max(largest, std::abs(value));
  }
  return largest;
}

bool are_within(std::span<const double> found, std::span<const double> expected, double allowed) {
  return std::ranges::equal(found, expected, [&](double a, double b) {
    return a == b || std::abs(a - b) <= allowed || (std::isnan(a) && std::isnan(b));
  });
}

bool is_poison(DType dtype, double value) {
  return is_floating(dtype) ? std::isnan(value) : value == poison_of(dtype);
}

double rounded_to(DType dtype, double value) {
  uint64_t bits = 0;
  core::store_element(dtype, value, &bits);
  return core::load_element(dtype, &bits).as<double>();
}

Operands::Operands(Context context, DType dtype, std::optional<double> element, std::string pattern)
    : context_(std::move(context)), dtype_(dtype), pattern_(std::move(pattern)) {
  if (element) element_ = rounded_to(dtype, *element);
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
      encode_elements(dtype_, values(start + (element_ ? 1 : cycle)).subspan(start), cycle);
  Array all = empty({length}, dtype_, context_);
  for (int64_t at = 0; at < length; at += cycle)
    all[Slice{at, std::min(at + cycle, length)}].write(bytes.data());
  return all;
}

Array Operands::formed_input(size_t index, const kernels::OperandForm& form, const Sizes& sizes,
                             int64_t length) {
  const DType dtype = form.dtype.value_or(dtype_);
  const kernels::Bounds range = range_of(form.filling, dtype, sizes);
  const auto known = formed_.find(index);
  if (known != formed_.end() && known->second.all.size() >= length && known->second.range == range)
    return known->second.all;
  formed_.erase(index);
  const std::vector<double> values =
      form.filling.data ? *form.filling.data
                        : draw_within(range, dtype, index, std::min(length, period));
  Array all = empty({length}, dtype, context_);
  all.write(encode_elements(dtype, values, length).data());
  return formed_.emplace(index, Formed{std::move(all), range}).first->second.all;
}

DType Operands::output_dtype(const Template& tmpl, size_t index) const {
  const std::vector<kernels::OperandForm>& forms = tmpl.exercise.output_forms;
  return forms.empty() ? dtype_ : forms[index].dtype.value_or(dtype_);
}

std::vector<Array> Operands::targets(const Template& tmpl, const Sizes& sizes) {
  const int64_t guard = guard_of(tmpl);
  std::vector<Array> views;
  for (const Shape& shape : tmpl.exercise.outputs(sizes)) {
    const size_t index = views.size();
    reserve(outputs_, index, core::count(shape) + 2 * guard,
            [&](int64_t length) { return empty({length}, output_dtype(tmpl, index), context_); });
    views.push_back(tmpl.exercise.needs_whole_buffers ? sub_buffer_of(outputs_[index], guard, shape)
                                                      : view_of(outputs_[index], guard, shape));
  }
  return views;
}

Statement Operands::statement(const Template& tmpl, const Sizes& sizes) {
  const kernels::Exercise& exercise = tmpl.exercise;
  std::vector<Array> views;
  for (const Shape& shape : tmpl.exercise.inputs(sizes)) {
    const size_t index = views.size();
    if (!exercise.input_forms.empty()) {
      const Array all = formed_input(index, exercise.input_forms[index], sizes, core::count(shape));
      views.push_back(view_of(all, 0, shape));
      continue;
    }
    reserve(inputs_, index, core::count(shape),
            [&](int64_t length) { return make_input(index, length); });
    views.push_back(view_of(inputs_[index], 0, shape));
  }
  kernels::Problem problem = tmpl.problem(sizes, dtype_);
  if (!pattern_.empty()) problem.pattern = pattern_;
  const auto express = [&](std::span<const kernels::View> inputs) {
    return exercise.express_problem ? exercise.express_problem(context_, problem, inputs)
                                    : exercise.express(inputs);
  };
  return assign(targets(tmpl, sizes), runtime::express(context_, views, express));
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
  const int64_t guard = guard_of(tmpl);
  std::vector<Array> guarded;
  for (const Shape& shape : tmpl.exercise.outputs(sizes)) {
    guarded.push_back(view_of(outputs_[guarded.size()], 0, {core::count(shape) + 2 * guard}));
    const DType dtype = guarded.back().dtype();
    const double poison = poison_of(dtype);
    guarded.back().write(encode_elements(dtype, {&poison, 1}, guarded.back().size()).data());
  }
  // Commands on a buffer and on its sub-buffer do not wait for each other on different queues.
  context_.synchronize();
  launch(exercise);
  context_.synchronize();

  Outputs outputs;
  for (const Array& each : guarded) {
    const auto is_untouched = [dtype = each.dtype()](double value) {
      return is_poison(dtype, value);
    };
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
