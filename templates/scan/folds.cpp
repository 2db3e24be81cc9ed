#include "templates/scan/folds.hpp"

#include "expression/elementwise.hpp"
#include "templates/scan/operation.hpp"

namespace tilewright::kernels {

namespace {

View scan_node(Scan::Results results, size_t axis, View x, Fold fold,
               const std::optional<Scalar>& first) {
  const Context context = x.node->context;
  const expression::Operation operation{
      .kind = expression::Kind::core,
      .dtype = x.dtype(),
      .shape = results == Scan::last ? Shape() : x.shape(),
      .core = planner::make_core(Scan{results, axis, fold.op, {fold.closure.function}})};
  std::vector<View> operands;
  operands.push_back(std::move(x));
  std::move(fold.closure).append_captures(operands);
  if (first) operands.push_back(expression::constant(context, *first, operation.dtype));
  return expression::make_node(context, operation, operands);
}

}  // namespace

View combine(View a, View b, Fold fold) {
  const Context context = a.node->context;
  const DType dtype = a.dtype();
  if (!fold.closure.function)
    return expression::apply(context, fold.op, std::move(a), std::move(b));
  std::vector<View> arguments;
  arguments.push_back(std::move(a));
  arguments.push_back(std::move(b));
  return call(std::move(fold.closure), std::move(arguments), dtype);
}

View scan(View x, size_t axis, Fold fold, const std::optional<Scalar>& first) {
  return scan_node(first ? Scan::exclusive : Scan::inclusive, axis, std::move(x), std::move(fold),
                   first);
}

View scan_segments(View x, View heads, Fold fold) {
  const Context context = x.node->context;
  const DType dtype = x.dtype();
  // The kernels add pairs plainly, so a long segment needs the further digits.
  const bool widens = dtype == float32 && !fold.closure.function && context.device().has_float64();
  const expression::Operation operation{
      .kind = expression::Kind::core,
      .dtype = widens ? float64 : dtype,
      .shape = x.shape(),
      .core = planner::make_core(Scan{Scan::inclusive, 0, fold.op, {fold.closure.function}, true})};
  std::vector<View> operands{expression::converted(std::move(x), operation.dtype),
                             std::move(heads)};
  std::move(fold.closure).append_captures(operands);
  return expression::converted(expression::make_node(context, operation, operands), dtype);
}

View total(View x, Fold fold) {
  return scan_node(Scan::last, 0, std::move(x), std::move(fold), std::nullopt);
}

}  // namespace tilewright::kernels
