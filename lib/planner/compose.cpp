#include "planner/compose.hpp"

#include <algorithm>

namespace tilewright::planner {
namespace {

using core::Layout;

Dims axis_range(size_t first, size_t last) {
  Dims axes;
  for (size_t axis = first; axis < last; ++axis) axes.push_back(axis);
  return axes;
}

/// A view of a row-major array, told in that array's coordinates.
struct Walk {
  /// The coordinates of the view's first element.
  Dims start;
  /// For each axis of the view: the array's axis that it moves along, and by how much.
  Dims axes;
  Dims steps;
};

std::optional<Walk> as_walk(const Layout& view, const Shape& shape) {
  const Strides strides = core::row_major(shape).strides;
  Walk walk;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    walk.start.push_back(view.offset / strides[axis] % shape[axis]);
  }
  Dims lowest = walk.start;
  Dims highest = walk.start;
  for (size_t axis = 0; axis < view.shape.size(); ++axis) {
    const int64_t stride = view.shape[axis] > 1 ? view.strides[axis] : 0;
    size_t along = 0;
    while (stride != 0 && strides[along] > std::abs(stride)) ++along;
    const int64_t step = stride == 0 ? 0 : stride / strides[along];
    walk.axes.push_back(along);
    walk.steps.push_back(step);
    if (stride == 0) continue;
    (step < 0 ? lowest : highest)[along] += step * (view.shape[axis] - 1);
    // Leaving an axis would carry into the next.
    if (stride % strides[along] != 0 || lowest[along] < 0 || highest[along] >= shape[along])
      return std::nullopt;
  }
  return walk;
}

Layout follow(const Walk& walk, const Shape& shape, const Layout& operand) {
  Layout result{shape, walk.steps, operand.offset};
  for (size_t axis = 0; axis < walk.start.size(); ++axis) {
    result.offset += walk.start[axis] * operand.strides[axis];
  }
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    result.strides[axis] *= operand.strides[walk.axes[axis]];
  }
  return result;
}

}  // namespace

std::optional<std::vector<Layout>> compose(const Layout& view, const expression::Vertex& vertex) {
  const size_t rank = vertex.shape.size();
  std::vector<Layout> layouts;
  for (size_t at = 0; at < vertex.arity; ++at) {
    layouts.push_back(core::select_axes(vertex.operands[at].layout, axis_range(0, rank)));
  }
  core::merge_axes(layouts);
  const auto walk = as_walk(view, layouts.front().shape);
  if (!walk) return std::nullopt;
  for (Layout& layout : layouts) layout = follow(*walk, view.shape, layout);

  const Layout& whole = vertex.operands[0].layout;
  for (size_t axis = rank; axis < whole.shape.size(); ++axis) {
    if (whole.shape[axis] == 1) continue;
    if (layouts.front().shape.size() == max_rank) return std::nullopt;
    layouts.front().shape.push_back(whole.shape[axis]);
    layouts.front().strides.push_back(whole.strides[axis]);
  }
  return layouts;
}

}  // namespace tilewright::planner
