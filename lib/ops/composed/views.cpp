// The functions that only rearrange an array's axes.
#include <algorithm>

#include <fmt/core.h>
#include <tilewright/error.hpp>
#include <tilewright/manipulation.hpp>

#include "core/views.hpp"
#include "ops/composed/parts.hpp"
#include "runtime/session.hpp"

namespace tilewright {

using namespace composed;

namespace {

const core::Layout& layout_of(const Array& x) { return detail::Internals::view(x).layout; }

}  // namespace

Array expand_dims(Array x, const Dims& axes) {
  std::vector<Index> indices(x.ndim() + axes.size(), Slice{});
  for (const int64_t axis : resolve_axes(axes, indices.size(), "expand_dims"))
    indices[axis] = NewAxis{};
  return x.view(indices);
}

Array squeeze(Array x, const Axes& axes) {
  std::vector<Index> indices(x.ndim(), Slice{});
  for (const int64_t axis : resolve_axes(axes, x.ndim(), "squeeze")) {
    if (x.shape()[axis] == 1) {
      indices[axis] = 0;
    } else if (axes.list()) {
      throw ValueError(fmt::format("squeeze: axis {} of shape {} does not have the extent 1", axis,
                                   to_string(x.shape())));
    }
  }
  return x.view(indices);
}

Array flip(Array x, const Axes& axes) {
  std::vector<Index> indices(x.ndim(), Slice{});
  for (const int64_t axis : resolve_axes(axes, x.ndim(), "flip")) indices[axis] = Slice{.step = -1};
  return x.view(indices);
}

Array moveaxis(Array x, const Dims& source, const Dims& destination) {
  if (source.size() != destination.size()) {
    throw ValueError(fmt::format("moveaxis: the axes {} and their places {} differ in number",
                                 to_string(source), to_string(destination)));
  }
  const size_t rank = x.ndim();
  const auto with_others = [&](const Dims& axes) {
    const Dims named = resolve_axes(axes, rank, "moveaxis");
    return joined(named, other_axes(named, rank));
  };
  const Dims from = with_others(source), to = with_others(destination);
  Dims order = from;
  for (size_t at = 0; at < rank; ++at) order[to[at]] = from[at];
  return transpose(std::move(x), order);
}

Array swapaxes(Array x, std::int64_t axis1, std::int64_t axis2) {
  Dims order = other_axes({}, x.ndim());
  std::swap(order[core::resolve_axis(axis1, x.ndim(), "swapaxes")],
            order[core::resolve_axis(axis2, x.ndim(), "swapaxes")]);
  return transpose(std::move(x), order);
}

Array matrix_transpose(Array x) {
  if (x.ndim() >= 2) return swapaxes(std::move(x), -1, -2);
  throw ValueError(fmt::format("matrix_transpose: shape {} has no matrix", to_string(x.shape())));
}

Array diagonal(Array x, std::int64_t offset, std::int64_t axis1, std::int64_t axis2) {
  const Dims pair = resolve_axes({axis1, axis2}, x.ndim(), "diagonal");
  const core::Layout line = core::diagonal(core::select_axes(layout_of(x), pair), offset);
  const core::Layout rest = core::select_axes(layout_of(x), other_axes(pair, x.ndim()));
  return runtime::with_layout(
      x, {joined(rest.shape, line.shape), joined(rest.strides, line.strides), line.offset});
}

Array sliding_window_view(Array x, const Shape& window, const Axes& axes) {
  const Dims along = axes.list().value_or(other_axes({}, x.ndim()));
  core::Layout layout = layout_of(x);
  bool fits = along.size() == window.size();
  for (size_t at = 0; fits && at < window.size(); ++at) {
    const size_t axis = core::resolve_axis(along[at], x.ndim(), "sliding_window_view");
    fits = window[at] >= 0 && window[at] <= layout.shape[axis];
    layout.shape[axis] -= fits ? window[at] - 1 : 0;
    layout.shape.push_back(window[at]);
    layout.strides.push_back(layout.strides[axis]);
  }
  if (!fits) {
    throw ValueError(fmt::format(
        "sliding_window_view: a window of shape {} does not fit the axes {} of shape {}",
        to_string(window), to_string(along), to_string(x.shape())));
  }
  core::check_shape(layout.shape, x.dtype());
  return runtime::with_layout(x, layout);
}

Shape broadcast_shapes(const std::vector<Shape>& shapes) {
  Shape together;
  for (const Shape& shape : shapes) {
    core::check_shape(shape, boolean);
    const auto common = core::common_shape(together, shape);
    if (!common) {
      throw ValueError(fmt::format("shapes {} and {} do not broadcast together",
                                   to_string(together), to_string(shape)));
    }
    together = *common;
  }
  return together;
}

std::vector<Array> broadcast_arrays(std::vector<Array> arrays) {
  Shape shape;
  for (const Array& array : arrays) shape = broadcast_shapes({shape, array.shape()});
  for (Array& array : arrays) array = broadcast_to(std::move(array), shape);
  return arrays;
}

std::vector<Array> unstack(Array x, std::int64_t axis) {
  const size_t along = core::resolve_axis(axis, x.ndim(), "unstack");
  std::vector<Array> parts(x.shape()[along]);
  for (int64_t at = 0; at < std::ssize(parts); ++at) parts[at] = view_along(x, along, at);
  return parts;
}

std::vector<Array> split_at(Array x, const std::vector<std::int64_t>& indices, std::int64_t axis) {
  const size_t along = core::resolve_axis(axis, x.ndim(), "split");
  std::vector<Array> parts;
  parts.reserve(indices.size() + 1);
  int64_t start = 0;
  for (const int64_t stop : indices)
    parts.emplace_back(view_along(x, along, Slice{std::exchange(start, stop), stop}));
  parts.push_back(view_along(x, along, Slice{start}));
  return parts;
}

std::vector<Array> array_split(Array x, std::int64_t sections, std::int64_t axis) {
  if (sections < 1)
    throw ValueError(fmt::format("split: there must be at least one part, not {}", sections));
  const int64_t length = x.shape()[core::resolve_axis(axis, x.ndim(), "split")];
  std::vector<int64_t> indices(sections - 1);
  for (int64_t at = 1; at < sections; ++at)
    indices[at - 1] = at * (length / sections) + std::min(at, length % sections);
  return split_at(std::move(x), indices, axis);
}

std::vector<Array> split(Array x, std::int64_t sections, std::int64_t axis) {
  const int64_t length = x.shape()[core::resolve_axis(axis, x.ndim(), "split")];
  if (sections < 1 || length % sections == 0) return array_split(std::move(x), sections, axis);
  throw ValueError(fmt::format("split: {} parts do not divide a length of {}", sections, length));
}

}  // namespace tilewright
