#include "expression/elementwise.hpp"

#include <cmath>

#include <fmt/core.h>
#include <tilewright/error.hpp>

#include "core/element.hpp"
#include "core/views.hpp"
#include "expression/comparison.hpp"

namespace tilewright::expression {
namespace {

int kind_of(DType dtype) { return is_floating(dtype) ? 2 : is_integer(dtype) ? 1 : 0; }

DType operand_dtype(Typing typing, DType common) {
  switch (typing) {
    case Typing::counting:
      return common == boolean ? int8 : common;
    case Typing::real:
      return is_floating(common) ? common : promote_types(common, float16);
    case Typing::quotient:
      return is_floating(common) ? common : float32;
    case Typing::truth:
      return boolean;
    default:
      return common;
  }
}

View broadcast_node(const Context& context, Op op, DType dtype, std::span<View> operands) {
  const std::string_view name = operator_of(op).name;
  Shape shape;
  for (const View& operand : operands) {
    if (shape.empty()) shape = operand.shape();
    if (operand.shape() == shape || operand.shape().empty()) continue;
    const auto common = core::common_shape(shape, operand.shape());
    if (!common) {
      throw ValueError(fmt::format("{}: shapes {} and {} do not broadcast together", name,
                                   to_string(shape), to_string(operand.shape())));
    }
    shape = *common;
  }
  core::check_shape(shape, dtype);
  for (View& operand : operands) {
    if (operand.shape() != shape) operand.layout = core::broadcast(operand.layout, shape, name);
  }
  return make_node(context, {.kind = Kind::elementwise, .dtype = dtype, .op = op, .shape = shape},
                   operands);
}

/// Powers that NumPy computes more exactly than `pow`, or refuses. Nothing for the others.
std::optional<View> special_power(const Context& context, std::span<Value> values, DType dtype) {
  const auto* number = std::get_if<Scalar>(&values[1]);
  if (number == nullptr) return std::nullopt;
  const auto exponent = number->as<double>();
  if (exponent < 0 && !is_floating(dtype)) {
    throw ValueError(
        fmt::format("pow: integers cannot be raised to the negative power {}", exponent));
  }
  if (exponent != 2 && exponent != 0.5 && exponent != -1) return std::nullopt;
  const Op op = exponent == 2 ? Op::square : exponent == 0.5 ? Op::sqrt : Op::reciprocal;
  return apply(context, op, to_view(context, values[0], dtype));
}

bool is_whole(const Scalar& number) {
  return std::floor(number.as<double>()) == number.as<double>() &&
         (core::fits(number, int64) || core::fits(number, uint64));
}

DType progression_dtype(const View& indices, const Scalar& start, const Scalar& step, DType dtype) {
  const auto count = static_cast<double>(core::count(indices.shape()));
  const double reach = std::abs(start.as<double>()) + std::abs(step.as<double>()) * count;
  if (is_whole(start) && is_whole(step) && (is_integer(dtype) || reach < 0x1p63)) return int64;
  if (!is_integer(dtype)) return dtype == float64 ? float64 : float32;
  // Better to be refused by a device with no float64 than to skip integers.
  return reach > 0x1p24 || indices.node->context.device().has_float64() ? float64 : float32;
}

}  // namespace

const Scalar* weak(const Value& value) {
  const auto* scalar = std::get_if<Scalar>(&value);
  return scalar != nullptr && !scalar->dtype() ? scalar : nullptr;
}

DType dtype_of(const Value& value) {
  const auto* view = std::get_if<View>(&value);
  return view != nullptr ? view->dtype() : core::natural_dtype(std::get<Scalar>(value));
}

DType common_dtype(std::span<const Value> values) {
  DType strong_part = boolean;
  DType weak_part = boolean;
  for (const Value& value : values) {
    DType& part = weak(value) != nullptr ? weak_part : strong_part;
    part = promote_types(part, dtype_of(value));
  }
  return kind_of(weak_part) > kind_of(strong_part) ? weak_part : strong_part;
}

View to_view(const Context& context, Value& value, DType dtype) {
  auto* const view = std::get_if<View>(&value);
  if (view == nullptr) return constant(context, std::get<Scalar>(value), dtype);
  if (view->dtype() == dtype) return std::move(*view);
  return cast(std::move(*view), dtype);
}

uint64_t bits_of(const Scalar& value, DType dtype) {
  if (is_integer(dtype) && !value.dtype() && !core::fits(value, dtype)) {
    const auto text =
        std::visit([](auto number) { return fmt::format("{}", number); }, value.value());
    throw OverflowError(fmt::format("{} is out of range for {}", text, name_of(dtype)));
  }
  const Scalar own = value.dtype() ? core::converted(value, *value.dtype()) : value;
  uint64_t bits = 0;
  core::store_element(working_dtype(dtype),
                      working_dtype(dtype) == dtype ? own : core::converted(own, dtype), &bits);
  return bits;
}

View constant(const Context& context, const Scalar& value, DType dtype) {
  View view = make_node(context, {.kind = Kind::scalar, .dtype = dtype});
  view.node->bits = bits_of(value, dtype);
  return view;
}

View random_key(const Context& context, std::shared_ptr<std::atomic<uint64_t>> next_key) {
  View key = constant(context, (*next_key)++, uint64);
  key.node->next_key = std::move(next_key);
  return key;
}

View positions(const Context& context, int64_t count) {
  return make_node(context, {.kind = Kind::positions, .dtype = int64, .shape = {count}});
}

View progression(View indices, const Scalar& start, const Scalar& step, DType dtype) {
  const Context context = indices.node->context;
  const DType working = progression_dtype(indices, start, step, dtype);
  const auto number = [&](const Scalar& value) { return core::converted(value, working); };
  return apply(context, Op::add, number(start),
               apply(context, Op::multiply, converted(std::move(indices), working), number(step)));
}

View cast(View x, DType dtype) {
  const Context context = x.node->context;
  return broadcast_node(context, Op::cast, dtype, {&x, 1});
}

View converted(View x, DType dtype) {
  return x.dtype() == dtype ? std::move(x) : cast(std::move(x), dtype);
}

View elementwise(const Context& context, Op op, std::span<Value> values) {
  const Operator& row = operator_of(op);
  if (values.size() != row.arity) {
    throw TypeError(
        fmt::format("{} takes {} operands, not {}", row.name, row.arity, values.size()));
  }
  if (is_comparison(op)) {
    if (auto result = compare_exactly(context, op, values)) return *result;
  }
  // The condition of `where` takes no part in promotion.
  const size_t first = op == Op::where ? 1 : 0;
  const DType dtype = operand_dtype(row.typing, common_dtype(values.subspan(first)));
  if (!row.accepts(dtype)) {
    throw TypeError(fmt::format("{} is not defined for {}", row.name, name_of(dtype)));
  }
  if (op == Op::pow) {
    if (auto result = special_power(context, values, dtype)) return *result;
  }
  std::array<View, max_arity> operands;
  for (size_t at = 0; at < values.size(); ++at) {
    operands[at] = to_view(context, values[at], at < first ? boolean : dtype);
  }
  return broadcast_node(context, op, row.gives_bool ? boolean : dtype,
                        {operands.data(), values.size()});
}

}  // namespace tilewright::expression
