#include "core/views.hpp"

#include <algorithm>

#include <fmt/core.h>
#include <tilewright/error.hpp>

namespace tilewright::core {
namespace {

/// Appends to `view` the part of an axis that `slice` selects, clipped as Python clips it.
void append_slice(Layout& view, int64_t extent, int64_t stride, const Slice& slice) {
  if (slice.step == 0) throw ValueError("a slice's step cannot be zero");
  // Any step past the extent takes one element; the bound keeps the products below in range.
  const int64_t step = std::clamp(slice.step, -extent - 1, extent + 1);
  const int64_t lowest = step > 0 ? 0 : -1;
  const int64_t highest = lowest + extent;
  const auto clip = [&](std::optional<int64_t> bound, int64_t otherwise) {
    return bound ? std::clamp(*bound < 0 ? *bound + extent : *bound, lowest, highest) : otherwise;
  };
  const int64_t start = clip(slice.start, step > 0 ? lowest : highest);
  const int64_t stop = clip(slice.stop, step > 0 ? highest : lowest);
  const int64_t distance = std::max<int64_t>(step > 0 ? stop - start : start - stop, 0);
  const int64_t length = ceil_div(distance, std::abs(step));
  if (length > 0) view.offset += start * stride;
  view.shape.push_back(length);
  view.strides.push_back(length > 1 ? stride * step : stride);
}

template <class Kind>
size_t count_of(const std::vector<Index>& indices) {
  return std::count_if(indices.begin(), indices.end(),
                       [](const Index& each) { return std::holds_alternative<Kind>(each); });
}

}  // namespace

std::optional<Shape> common_shape(const Shape& a, const Shape& b) {
  Shape result = a.size() >= b.size() ? a : b;
  const Shape& shorter = a.size() >= b.size() ? b : a;
  for (size_t axis = 0; axis < shorter.size(); ++axis) {
    int64_t& extent = result[axis + result.size() - shorter.size()];
    if (extent == 1) extent = shorter[axis];
    if (shorter[axis] != extent && shorter[axis] != 1) return std::nullopt;
  }
  return result;
}

Layout broadcast(const Layout& layout, const Shape& shape, std::string_view operation) {
  if (layout.shape == shape) return layout;
  if (!layout.shape.empty() && common_shape(layout.shape, shape) != shape) {
    throw ValueError(fmt::format("{}: shape {} does not broadcast to {}", operation,
                                 to_string(layout.shape), to_string(shape)));
  }
  Layout result{shape, Strides::filled(shape.size(), 0), layout.offset};
  const size_t added = shape.size() - layout.shape.size();
  for (size_t axis = 0; axis < layout.shape.size(); ++axis) {
    if (layout.shape[axis] != 1) result.strides[added + axis] = layout.strides[axis];
  }
  return result;
}

Layout index(const Layout& layout, const std::vector<Index>& indices) {
  const size_t rank = layout.shape.size();
  const size_t named = count_of<int64_t>(indices) + count_of<Slice>(indices);
  if (named > rank) {
    throw IndexError(fmt::format("too many indices: {} for an array of shape {}", named,
                                 to_string(layout.shape)));
  }
  if (count_of<Ellipsis>(indices) > 1) throw IndexError("an index can have only one ellipsis");

  Layout view{{}, {}, layout.offset};
  size_t axis = 0;
  const auto take = [&](const Slice& slice) {
    append_slice(view, layout.shape[axis], layout.strides[axis], slice);
    ++axis;
  };
  for (const Index& each : indices) {
    if (const auto* position = std::get_if<int64_t>(&each)) {
      const int64_t extent = layout.shape[axis];
      if (*position < -extent || *position >= extent) {
        throw IndexError(fmt::format("index {} is out of range for axis {} with size {}", *position,
                                     axis, extent));
      }
      view.offset += (*position < 0 ? *position + extent : *position) * layout.strides[axis++];
    } else if (const auto* slice = std::get_if<Slice>(&each)) {
      take(*slice);
    } else if (std::holds_alternative<NewAxis>(each)) {
      view.shape.push_back(1);
      view.strides.push_back(0);
    } else {
      for (size_t skipped = named; skipped < rank; ++skipped) take({});
    }
  }
  while (axis < rank) take({});
  return view;
}

Shape resolve_reshape(const Shape& shape, const Shape& wanted) {
  Shape result = wanted;
  int64_t* const unknown = std::find(result.begin(), result.end(), -1);
  if (unknown != result.end()) *unknown = 1;
  const bool negative = std::any_of(result.begin(), result.end(), [](int64_t n) { return n < 0; });
  if (!negative) {
    check_shape(result, boolean);
    const int64_t known = count(result);
    if (unknown != result.end() && known > 0) *unknown = count(shape) / known;
    if (count(result) == count(shape) && (unknown == result.end() || known > 0)) return result;
  }
  throw ValueError(
      fmt::format("reshape: cannot make shape {} into {}", to_string(shape), to_string(wanted)));
}

std::optional<Layout> reshape(const Layout& layout, const Shape& shape) {
  Layout result = row_major(shape);
  result.offset = layout.offset;
  if (count(shape) == 0 || is_row_major(layout)) return result;

  // From the inside out, the new axes must divide up each run of evenly spaced elements.
  Layout runs = layout;
  merge_axes({&runs, 1});
  size_t run = runs.shape.size() - 1;
  int64_t covered = 1;
  for (size_t axis = shape.size(); axis-- > 0;) {
    if (covered == runs.shape[run] && run > 0) {
      --run;
      covered = 1;
    }
    result.strides[axis] = runs.strides[run] * covered;
    covered *= shape[axis];
    if (runs.shape[run] % covered != 0) return std::nullopt;
  }
  return result;
}

Layout diagonal(const Layout& matrix, int64_t k) {
  const int64_t shift = std::clamp(k, -matrix.shape[0], matrix.shape[1]);
  const Layout corner =
      index(matrix, {Slice{std::max<int64_t>(-shift, 0)}, Slice{std::max<int64_t>(shift, 0)}});
  return {{std::min(corner.shape[0], corner.shape[1])},
          {corner.strides[0] + corner.strides[1]},
          corner.offset};
}

}  // namespace tilewright::core
