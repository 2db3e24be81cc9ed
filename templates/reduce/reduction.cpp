#include "templates/reduce/reduction.hpp"

#include <utility>

#include <fmt/core.h>
#include <tilewright/error.hpp>

#include "core/views.hpp"
#include "expression/elementwise.hpp"

namespace tilewright::kernels {

using expression::Op;

ReducedAxes::ReducedAxes(const Shape& shape, const Axes& axes, bool keepdims,
                         std::string_view operation)
    : operation_(operation) {
  std::array<bool, max_rank> reduced{};
  reduced.fill(!axes.list());
  for (const int64_t axis : axes.list().value_or(Dims{})) {
    if (std::exchange(reduced[core::resolve_axis(axis, shape.size(), operation)], true)) {
      throw ValueError(fmt::format("{}: axis {} is given twice", operation, axis));
    }
  }
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (!reduced[axis]) {
      order_.push_back(axis);
      kept_.push_back(shape[axis]);
    }
    if (!reduced[axis] || keepdims) result_.push_back(reduced[axis] ? 1 : shape[axis]);
  }
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (!reduced[axis]) continue;
    if (shape[axis] != 1) order_.push_back(axis);
    count_ *= shape[axis];
  }
}

View ReducedAxes::fold(View x, Reduction reduction) const {
  const Context context = x.node->context;
  const DType dtype = reduction.finds_position ? int64 : x.dtype();
  if (count_ == 0) {
    if (reduction.fold == Op::maximum || reduction.fold == Op::minimum) {
      throw ValueError(
          fmt::format("{}: an array of shape {} has no elements along the reduced axes", operation_,
                      to_string(x.shape())));
    }
    View identity = expression::constant(context, reduction.fold == Op::multiply, dtype);
    identity.layout = core::broadcast(identity.layout, result_, operation_);
    return cast(std::move(identity), dtype);
  }
  x.layout = core::select_axes(x.layout, order_);
  View result = expression::make_node(context,
                                      {.kind = expression::Kind::core,
                                       .dtype = dtype,
                                       .shape = kept_,
                                       .core = planner::make_core(reduction)},
                                      {&x, 1});
  result.layout = core::row_major(result_);
  return result;
}

}  // namespace tilewright::kernels
