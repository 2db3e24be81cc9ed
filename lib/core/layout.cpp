#include "core/layout.hpp"

#include <algorithm>
#include <vector>

#include <fmt/core.h>
#include <tilewright/error.hpp>

#include "support/checked.hpp"

namespace tilewright::core {

void check_shape(const Shape& shape, DType dtype) {
  std::optional bytes = static_cast<int64_t>(size_of(dtype));
  for (const int64_t extent : shape) {
    if (extent < 0)
      throw ValueError(fmt::format("shape {} has a negative extent", to_string(shape)));
    bytes = checked_product(*bytes, std::max<int64_t>(extent, 1));
    if (!bytes) {
      throw ValueError(fmt::format("shape {} is too large: its size in bytes overflows 64 bits",
                                   to_string(shape)));
    }
  }
}

size_t resolve_axis(int64_t axis, size_t rank, std::string_view operation) {
  const auto limit = static_cast<int64_t>(rank);
  if (axis < -limit || axis >= limit) {
    throw AxisError(fmt::format("{}: axis {} is out of range for an array of {} dimensions",
                                operation, axis, rank));
  }
  return axis < 0 ? axis + limit : axis;
}

Layout row_major(const Shape& shape) {
  Layout layout{shape, shape};
  int64_t stride = 1;
  for (size_t axis = shape.size(); axis-- > 0;) {
    layout.strides[axis] = stride;
    stride *= std::max<int64_t>(shape[axis], 1);
  }
  return layout;
}

bool is_row_major(const Layout& layout) {
  int64_t stride = 1;
  for (size_t axis = layout.shape.size(); axis-- > 0;) {
    if (layout.shape[axis] != 1 && layout.strides[axis] != stride) return false;
    stride *= layout.shape[axis];
  }
  return true;
}

bool is_broadcast(const Layout& layout) {
  for (size_t axis = 0; axis < layout.shape.size(); ++axis) {
    if (layout.shape[axis] > 1 && layout.strides[axis] == 0) return true;
  }
  return false;
}

Reach reach(const Layout& layout) {
  Reach result{layout.offset, layout.offset};
  for (size_t axis = 0; axis < layout.shape.size(); ++axis) {
    const int64_t distance = (layout.shape[axis] - 1) * layout.strides[axis];
    (distance < 0 ? result.first : result.last) += distance;
  }
  return result;
}

Layout select_axes(const Layout& layout, const Dims& axes) {
  Layout selected{{}, {}, layout.offset};
  for (const int64_t axis : axes) {
    selected.shape.push_back(layout.shape[axis]);
    selected.strides.push_back(layout.strides[axis]);
  }
  return selected;
}

void merge_axes(std::span<Layout> layouts) {
  if (layouts.empty()) return;
  const Shape shape = layouts.front().shape;
  Shape extents;
  Dims innermost;  // The last old axis of each new one, whose stride the new one takes.
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] == 1) continue;
    const auto continues = [&](const Layout& layout) {
      return layout.strides[innermost.back()] == layout.strides[axis] * shape[axis];
    };
    if (!extents.empty() && std::all_of(layouts.begin(), layouts.end(), continues)) {
      extents.back() *= shape[axis];
      innermost.back() = axis;
    } else {
      extents.push_back(shape[axis]);
      innermost.push_back(axis);
    }
  }
  for (Layout& layout : layouts) {
    layout = select_axes(layout, innermost);
    layout.shape = extents;
  }
}

}  // namespace tilewright::core
