// Reductions by each operator, on inputs that have one right result in any order of work.
#include <array>
#include <cmath>

#include <fmt/core.h>
#include <tilewright/creation.hpp>
#include <tilewright/execution.hpp>
#include <tilewright/reductions.hpp>

#include "core/element.hpp"
#include "support/random.hpp"
#include "tuner/measure/check/checks.hpp"
#include "tuner/measure/check/inputs.hpp"
#include "tuner/measure/check/reference.hpp"

namespace tilewright::tuner::device_check {
namespace {

using expression::Op;

struct CheckedReduction {
  std::string_view name;
  Array (*reduce)(Array, const Axes&, bool);
  /// For an extreme, whether a later element beats the best so far.
  Op op;
  bool finds_position = false;

  bool finds_extreme() const { return op == Op::greater || op == Op::less; }
};

constexpr std::array<CheckedReduction, 6> reductions{{
    {"sum", sum, Op::add},
    {"prod", prod, Op::multiply},
    {"max", max, Op::greater},
    {"min", min, Op::less},
    {"argmax", argmax, Op::greater, true},
    {"argmin", argmin, Op::less, true},
}};

/// Ones of either sign. Among them stand a few edge values for an extreme, so that lines differ in
/// whether they have ties, infinities or NaN. Subnormals might be flushed, and are left out.
Elements draw(const CheckedReduction& reduction, DType dtype, int64_t count, int64_t line) {
  Elements edges = edge_values(dtype);
  std::erase_if(edges, [](const Scalar& edge) { return std::abs(edge.as<double>()) < 0.5; });
  Random random(count);
  Elements elements;
  for (int64_t at = 0; at < count; ++at) {
    const int one = random() % 2 == 0 ? 1 : dtype == boolean ? 0 : -1;
    const bool is_edge = reduction.finds_extreme() && random() % line < 8;
    elements.push_back(is_edge ? edges[random() % edges.size()] : core::converted(one, dtype));
  }
  return elements;
}

Scalar fold(const CheckedReduction& reduction, const Elements& line) {
  const bool is_real = is_floating(line.front().dtype().value());
  if (!reduction.finds_extreme()) {
    uint64_t total = reduction.op == Op::add ? 0 : 1;
    for (const Scalar& each : line) {
      const auto term = static_cast<uint64_t>(each.as<int64_t>());
      total = reduction.op == Op::add ? total + term : total * term;
    }
    return static_cast<int64_t>(total);
  }
  size_t best = 0;
  for (size_t at = 1; at < line.size() && !std::isnan(line[best].as<double>()); ++at) {
    const auto value = line[at].as<double>();
    if (is_real ? std::isnan(value) ||
                      float_reference(reduction.op, value, line[best].as<double>()) != 0
                : integer_reference(reduction.op, line[at], line[best]).as<bool>())
      best = at;
  }
  return reduction.finds_position ? Scalar(best) : line[best];
}

}  // namespace

StepInfo step_of_reduction(const Context& context, const Shape& shape, int64_t axis) {
  return explain(sum(empty(shape, float32, context), {axis})).back();
}

Texts reduction_names() {
  Texts names;
  for (const CheckedReduction& each : reductions) names.emplace_back(each.name);
  return names;
}

Texts check_reduction(const Context& context, DType dtype, const std::string& name,
                      const Shape& shape, int64_t axis) {
  const CheckedReduction& reduction = reductions.at(position_in(reduction_names(), name));
  const int64_t rows = shape[0];
  const int64_t columns = shape[1];
  const int64_t length = shape[axis];
  const Elements elements = draw(reduction, dtype, rows * columns, length);
  const Array input = upload(elements, context).reshape(shape);
  const Elements results = download(reduction.reduce(input, {axis}, false));

  for (size_t place = 0; place < results.size(); ++place) {
    Elements line;
    for (int64_t at = 0; at < length; ++at)
      line.push_back(elements[axis == 0 ? at * columns + place : place * columns + at]);
    const Scalar& got = results[place];
    const Scalar expected = core::converted(fold(reduction, line), got.dtype().value());
    if (got.value() == expected.value() ||
        (std::isnan(got.as<double>()) && std::isnan(expected.as<double>())))
      continue;
    const StepInfo step = explain(reduction.reduce(input, {axis}, false)).back();
    return {fmt::format("{} {}, along axis {} of {}x{}: got {}, expected {}, in result {}, with {}",
                        name, name_of(dtype), axis, rows, columns, format_element(got),
                        format_element(expected), place, to_string(step.candidate))};
  }
  return {};
}

}  // namespace tilewright::tuner::device_check
