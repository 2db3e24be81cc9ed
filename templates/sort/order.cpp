#include "templates/sort/order.hpp"

#include "templates/sort/operation.hpp"

namespace tilewright::kernels {

View sort(View keys, size_t axis, Order order) {
  const Context context = keys.node->context;
  const expression::Operation operation{
      .kind = expression::Kind::core,
      .dtype = keys.dtype(),
      .shape = keys.shape(),
      .core = planner::make_core(Sort{axis, false, order.descends, {order.closure.function}})};
  std::vector<View> operands{std::move(keys)};
  std::move(order.closure).append_captures(operands);
  return expression::make_node(context, operation, operands);
}

std::vector<View> sort_by_key(View keys, View values, size_t axis, Order order) {
  const auto core = planner::make_core(Sort{axis, true, order.descends, {order.closure.function}});
  std::vector<expression::Siblings::Result> results{{keys.dtype(), keys.shape()},
                                                    {values.dtype(), keys.shape()}};
  std::vector<View> operands{std::move(keys), std::move(values)};
  std::move(order.closure).append_captures(operands);
  return expression::make_results(core, operands, std::move(results));
}

}  // namespace tilewright::kernels
