#include <algorithm>

#include <fmt/format.h>
#include <tilewright/error.hpp>
#include <tilewright/manipulation.hpp>

#include "core/views.hpp"
#include "expression/joining.hpp"
#include "runtime/session.hpp"
#include "support/checked.hpp"

namespace tilewright {

using detail::Internals;
using expression::apply;
using expression::Op;
using runtime::Session;
using runtime::View;
using runtime::with_layout;

namespace {

/// Selects along one axis, and takes all of those before it.
std::vector<Index> along(size_t axis, const Index& index) {
  std::vector<Index> indices(axis, Slice{});
  indices.push_back(index);
  return indices;
}

Array give_new(Session& session, View result) {
  result.node->is_new_array = true;
  return session.give(std::move(result));
}

/// A square matrix of zeros, but for the diagonal that lies `k` above the main one.
View with_diagonal(View values, int64_t side, int64_t k) {
  const Context context = values.node->context;
  const DType dtype = values.dtype();
  const View zero = expression::constant(context, 0, dtype);
  if (k != 0) {
    std::vector<View> padded{std::move(values), repeat_first(zero, {std::abs(k)})};
    // So that the diagonal's element in each column is at that column's place.
    if (k > 0) std::swap(padded[0], padded[1]);
    values = expression::concatenate(std::move(padded), 0, dtype);
  }
  View rows = expression::positions(context, side);
  rows.layout = core::index(rows.layout, {Slice{}, NewAxis{}});
  View distance =
      apply(context, Op::subtract, expression::positions(context, side), std::move(rows));
  return apply(context, Op::where, apply(context, Op::equal, std::move(distance), Scalar(k)),
               std::move(values), zero);
}

}  // namespace

Array transpose(Array x, const Axes& axes) {
  const size_t rank = x.ndim();
  Dims order;
  if (!axes.list()) {
    for (size_t axis = rank; axis-- > 0;) order.push_back(axis);
  } else {
    for (const int64_t axis : *axes.list())
      order.push_back(core::resolve_axis(axis, rank, "transpose"));
    Dims sorted = order;
    std::sort(sorted.begin(), sorted.end());
    if (order.size() != rank || std::adjacent_find(sorted.begin(), sorted.end()) != sorted.end()) {
      throw ValueError(fmt::format("transpose: axes {} must name each axis of shape {} once",
                                   to_string(*axes.list()), to_string(x.shape())));
    }
  }
  return with_layout(x, core::select_axes(Internals::view(x).layout, order));
}

Array Array::T() const { return transpose(*this); }

Array broadcast_to(Array x, const Shape& shape) {
  core::check_shape(shape, x.dtype());
  return with_layout(x, core::broadcast(Internals::view(x).layout, shape, "broadcast_to"));
}

Array diag(Array x, std::int64_t k) {
  if (x.ndim() == 2) return with_layout(x, core::diagonal(Internals::view(x).layout, k));
  if (x.ndim() != 1)
    throw ValueError(
        fmt::format("diag: shape {} is neither a vector's nor a matrix's", to_string(x.shape())));
  // Any larger shift is refused as too large a shape, and this one cannot overflow first.
  constexpr int64_t far = int64_t{1} << 40;
  const int64_t side = x.size() + std::abs(std::clamp(k, -far, far));
  Session session(x.context(), "diag");
  core::check_shape({side, side}, x.dtype());
  if (side == 0) return session.give(session.allocate({0, 0}, x.dtype()));
  return give_new(session, with_diagonal(session.take(x), side, k));
}

Array concatenate(std::vector<Array> arrays, std::int64_t axis) {
  if (arrays.empty()) throw ValueError("concatenate: there must be at least one array");
  const Array& first = arrays.front();
  if (first.ndim() == 0) throw ValueError("concatenate: arrays of no dimensions cannot be joined");
  const size_t joined = core::resolve_axis(axis, first.ndim(), "concatenate");
  Shape shape = first.shape();
  DType dtype = first.dtype();
  int64_t length = 0;
  for (const Array& part : arrays) {
    if (part.context() != first.context())
      throw ValueError("concatenate: the arrays belong to different contexts");
    if (part.ndim() == shape.size()) shape[joined] = part.shape()[joined];
    if (part.shape() != shape) {
      throw ValueError(fmt::format("concatenate: shapes {} and {} differ other than along axis {}",
                                   to_string(first.shape()), to_string(part.shape()), joined));
    }
    const std::optional<int64_t> longer = checked_sum(length, shape[joined]);
    if (!longer)
      throw ValueError("concatenate: the result is too large: its length overflows 64 bits");
    length = *longer;
    dtype = promote_types(dtype, part.dtype());
  }
  shape[joined] = length;

  Session session(first.context(), "concatenate");
  core::check_shape(shape, dtype);
  if (core::count(shape) == 0) return session.give(session.allocate(shape, dtype));
  std::vector<View> parts;
  parts.reserve(arrays.size());
  for (Array& part : arrays) parts.push_back(session.take(part));
  return give_new(session, expression::concatenate(std::move(parts), joined, dtype));
}

Array stack(std::vector<Array> arrays, std::int64_t axis) {
  if (arrays.empty()) throw ValueError("stack: there must be at least one array");
  const Shape shape = arrays.front().shape();
  const size_t added = core::resolve_axis(axis, shape.size() + 1, "stack");
  for (Array& part : arrays) {
    if (part.shape() != shape)
      throw ValueError(
          fmt::format("stack: shapes {} and {} differ", to_string(shape), to_string(part.shape())));
    part = part.view(along(added, NewAxis{}));
  }
  return concatenate(std::move(arrays), added);
}

Array specify_shape(Array x, const std::vector<std::optional<std::int64_t>>& shape) {
  const auto matches = [](std::optional<int64_t> wanted, int64_t extent) {
    return wanted.value_or(extent) == extent;
  };
  if (std::equal(shape.begin(), shape.end(), x.shape().begin(), x.shape().end(), matches)) return x;
  std::vector<std::string> wanted;
  wanted.reserve(shape.size());
  for (const auto extent : shape) wanted.push_back(extent ? fmt::to_string(*extent) : "None");
  throw ValueError(fmt::format("specify_shape: the shape is {}, not ({}{})", to_string(x.shape()),
                               fmt::join(wanted, ", "), shape.size() == 1 ? "," : ""));
}

}  // namespace tilewright
