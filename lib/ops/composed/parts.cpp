#include "ops/composed/parts.hpp"

#include <algorithm>

#include <fmt/core.h>
#include <tilewright/elementwise.hpp>
#include <tilewright/error.hpp>

#include "expression/closure.hpp"
#include "runtime/session.hpp"
#include "runtime/state.hpp"

namespace tilewright::composed {

using runtime::Session;
using runtime::View;

Array positions(const Context& context, int64_t count) {
  core::check_shape({count}, int64);
  Session session(context, "arange");
  return session.give(expression::cast(expression::positions(context, count), int64));
}

DType widest_float(const Context& context) {
  return detail::Internals::state(context).info.has_float64 ? float64 : float32;
}

const Array* array_in(Operand& value) {
  return std::get_if<Array>(&detail::Internals::value(value));
}

const Scalar* number_in(Operand& value) {
  return std::get_if<Scalar>(&detail::Internals::value(value));
}

Array as_array(Operand value, DType dtype, const Context& context) {
  auto& given = detail::Internals::value(value);
  if (auto* array = std::get_if<Array>(&given))
    return array->dtype() == dtype ? std::move(*array) : std::move(*array).astype(dtype);
  Session session(context, "full");
  return session.give(
      expression::cast(expression::constant(context, std::get<Scalar>(given), dtype), dtype));
}

std::pair<Array, Array> promote(const Operand& a, const Operand& b) {
  return {where(true, a, b), where(false, a, b)};
}

Array call_c(std::string body, std::vector<Array> arguments, DType dtype) {
  Session session(arguments.front().context(), "functor");
  expression::UserFunction function{{}, {}, std::move(body)};
  std::vector<View> views;
  for (Array& argument : arguments) {
    function.parameters.emplace_back(1, static_cast<char>('a' + views.size()));
    views.push_back(session.take(argument));
  }
  return session.give(
      expression::call({std::make_shared<const expression::UserFunction>(std::move(function))},
                       std::move(views), dtype));
}

Array view_along(const Array& x, size_t axis, const Index& index) {
  std::vector<Index> indices(axis, Slice{});
  indices.push_back(index);
  return x.view(indices);
}

Array on_axis(const Array& vector, size_t axis, size_t rank) {
  Shape shape = Shape::filled(rank, 1);
  shape[axis] = vector.size();
  return vector.reshape(shape);
}

Dims resolve_axes(const Axes& axes, size_t rank, std::string_view operation) {
  if (!axes.list()) return other_axes({}, rank);
  Dims resolved;
  for (const int64_t axis : *axes.list()) {
    const auto from_start = static_cast<int64_t>(core::resolve_axis(axis, rank, operation));
    if (std::ranges::count(resolved, from_start) > 0) {
      throw ValueError(
          fmt::format("{}: the axes {} name one twice", operation, to_string(*axes.list())));
    }
    resolved.push_back(from_start);
  }
  return resolved;
}

Dims other_axes(const Dims& axes, size_t rank) {
  Dims others;
  for (int64_t axis = 0; axis < static_cast<int64_t>(rank); ++axis) {
    if (std::ranges::count(axes, axis) == 0) others.push_back(axis);
  }
  return others;
}

Shape extents_of(const Array& x, const Dims& axes) {
  return core::select_axes(detail::Internals::view(x).layout, axes).shape;
}

Dims joined(Dims first, const Dims& second) {
  for (const int64_t each : second) first.push_back(each);
  return first;
}

DType comparable_dtype(const Array& a, const Array& b) {
  const DType dtype = promote_types(a.dtype(), b.dtype());
  const bool rounds_integers =
      is_floating(dtype) && (is_integer(a.dtype()) || is_integer(b.dtype()));
  return rounds_integers ? widest_float(a.context()) : dtype;
}

}  // namespace tilewright::composed
