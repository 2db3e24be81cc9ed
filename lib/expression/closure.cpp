#include "expression/closure.hpp"

namespace tilewright::expression {

void Closure::append_captures(std::vector<View>& operands) && {
  const Shape shape = operands.front().shape();
  for (View& capture : captures) operands.push_back(repeat_first(std::move(capture), shape));
}

View call(Closure closure, std::vector<View> arguments, DType dtype, std::optional<View> guard) {
  const Context context = arguments.front().node->context;
  const Operation operation{.kind = Kind::elementwise,
                            .dtype = dtype,
                            .shape = arguments.front().shape(),
                            .function = closure.function};
  std::move(closure).append_captures(arguments);
  if (guard) arguments.push_back(std::move(*guard));
  return make_node(context, operation, arguments);
}

}  // namespace tilewright::expression
