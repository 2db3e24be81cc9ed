#include <cmath>

#include <fmt/core.h>
#include <tilewright/creation.hpp>
#include <tilewright/error.hpp>

#include "core/element.hpp"
#include "core/views.hpp"
#include "runtime/session.hpp"

namespace tilewright {

using expression::apply;
using expression::Op;
using runtime::Session;
using runtime::View;

namespace {

int64_t range_length(const Scalar& start, const Scalar& stop, const Scalar& step, bool whole) {
  if (step.as<double>() == 0) throw ValueError("arange: the step cannot be zero");
  // long double holds every 64-bit integer; floats must round as NumPy's do.
  const auto exact = [](const Scalar& number) {
    return std::visit([](auto value) { return static_cast<long double>(value); }, number.value());
  };
  const long double length =
      std::ceil(whole ? (exact(stop) - exact(start)) / exact(step)
                      : (stop.as<double>() - start.as<double>()) / step.as<double>());
  if (!(length < 0x1p62)) {
    throw ValueError(fmt::format("arange: from {} to {} by {} has too many elements",
                                 start.as<double>(), stop.as<double>(), step.as<double>()));
  }
  return length > 0 ? static_cast<int64_t>(length) : 0;
}

}  // namespace

Array empty(const Shape& shape, DType dtype, const Context& context) {
  Session session(context, "empty");
  return session.give(session.allocate(shape, dtype));
}

Array zeros(const Shape& shape, DType dtype, const Context& context) {
  return full(shape, 0, dtype, context);
}

Array ones(const Shape& shape, DType dtype, const Context& context) {
  return full(shape, 1, dtype, context);
}

Array full(const Shape& shape, Scalar value, std::optional<DType> dtype, const Context& context) {
  Array result = empty(shape, dtype.value_or(core::natural_dtype(value)), context);
  result.set(value);
  return result;
}

Array arange(Scalar start, Scalar stop, Scalar step, std::optional<DType> dtype,
             const Context& context) {
  const auto is_whole = [](const Scalar& number) {
    return !is_floating(core::natural_dtype(number));
  };
  const bool whole = is_whole(start) && is_whole(stop) && is_whole(step);
  const int64_t length = range_length(start, stop, step, whole);
  Session session(context, "arange");
  const View result = session.allocate({length}, dtype.value_or(whole ? int64 : float32));
  session.write(result, expression::progression(expression::positions(context, length), start, step,
                                                result.dtype()));
  return session.give(result);
}

Array eye(std::int64_t rows, std::optional<std::int64_t> columns, std::int64_t k, DType dtype,
          const Context& context) {
  Session session(context, "eye");
  const View result = session.allocate({rows, columns.value_or(rows)}, dtype);
  View row = expression::positions(context, rows);
  row.layout = core::index(row.layout, {Slice{}, NewAxis{}});
  const View distance =
      apply(context, Op::subtract, expression::positions(context, result.shape()[1]), row);
  session.write(result, apply(context, Op::equal, distance, Scalar(k)));
  return session.give(result);
}

}  // namespace tilewright
