#include "expression/indexing.hpp"

#include <tilewright/error.hpp>

#include "expression/elementwise.hpp"

namespace tilewright::expression {

namespace {

Operation indexing(Kind kind, const View& vector, const View& indices) {
  const int64_t length = vector.shape()[0];
  if (length == 0 && core::count(indices.shape()) > 0)
    throw IndexError("every index is out of range for a vector of length 0");
  return {.kind = kind,
          .dtype = vector.dtype(),
          .shape = indices.shape(),
          .indexed = {length, vector.layout.strides[0]}};
}

}  // namespace

View gather(View values, View indices) {
  const Context context = values.node->context;
  const Operation operation = indexing(Kind::gather, values, indices);
  std::array operands{std::move(indices), repeat_first(std::move(values), operation.shape)};
  return make_node(context, operation, operands);
}

Scatter scatter(View target, View indices, View values, std::optional<View> guard) {
  const Context context = target.node->context;
  const Operation operation = indexing(Kind::scatter, target, indices);
  // Each operand is a node of its own, which the planner can store if it reads the target.
  const DType index_dtype = indices.dtype();
  std::array operands{cast(std::move(values), target.dtype()),
                      cast(std::move(indices), index_dtype),
                      guard ? cast(std::move(*guard), boolean)
                            : repeat_first(constant(context, true, boolean), operation.shape)};
  return {make_node(context, operation, operands),
          repeat_first(std::move(target), operation.shape)};
}

}  // namespace tilewright::expression
