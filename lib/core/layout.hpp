// Where an array's elements stand in its buffer.
#pragma once

#include <span>
#include <string_view>

#include <tilewright/dtype.hpp>
#include <tilewright/shape.hpp>

#include "support/arithmetic.hpp"

namespace tilewright::core {

/// Element (i, j, ...) stands at `offset + i * strides[0] + j * strides[1] + ...`.
struct Layout {
  Shape shape;
  Strides strides;
  int64_t offset = 0;

  friend bool operator==(const Layout&, const Layout&) = default;
};

/// The first and last positions that a layout touches.
struct Reach {
  int64_t first;
  int64_t last;

  bool overlaps(const Reach& other) const { return first <= other.last && other.first <= last; }
};

/// The product of the extents of a shape that has passed `check_shape`.
inline int64_t count(const Shape& shape) {
  int64_t product = 1;
  for (const int64_t extent : shape) product *= extent;
  return product;
}

/// Throws ValueError for a negative extent, or if the size in bytes would overflow.
void check_shape(const Shape& shape, DType dtype);

/// A negative axis counted from the end. Throws AxisError, naming `operation`.
size_t resolve_axis(int64_t axis, size_t rank, std::string_view operation);

Layout row_major(const Shape& shape);
bool is_row_major(const Layout& layout);
/// Whether an axis repeats one element.
bool is_broadcast(const Layout& layout);
/// The layout must not be empty.
Reach reach(const Layout& layout);

/// The given axes, in the given order.
Layout select_axes(const Layout& layout, const Dims& axes);

/// Rewrites layouts of one shape to as few axes as visit the same elements in the same order:
/// unit axes go, and neighbours that are contiguous in every layout become one.
void merge_axes(std::span<Layout> layouts);

}  // namespace tilewright::core
