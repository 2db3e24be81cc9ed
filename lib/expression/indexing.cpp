#include "expression/indexing.hpp"

#include <tilewright/error.hpp>

#include "expression/elementwise.hpp"

namespace tilewright::expression {

namespace {

Operation indexing(Kind kind, const Places& places) {
  return {.kind = kind,
          .dtype = places.starts.dtype(),
          .shape = places.indices.shape(),
          .indexed = places.vectors};
}

}  // namespace

Places::Places(View vector, View its_indices)
    : Places(repeat_first(vector, its_indices.shape()), vector.shape()[0], vector.layout.strides[0],
             its_indices) {}

Places::Places(View firsts, int64_t length, int64_t stride, View its_indices)
    : vectors{length, stride}, starts(std::move(firsts)), indices(std::move(its_indices)) {
  if (core::count(indices.shape()) == 0) return;
  if (length == 0) throw IndexError("every index is out of range for a vector of length 0");
  const core::Reach reach = core::reach(starts.layout);
  vectors.is_one_of_many = reach.first != reach.last;
}

View gather(Places places) {
  const Context context = places.starts.node->context;
  const Operation operation = indexing(Kind::gather, places);
  std::array operands{std::move(places.indices), std::move(places.starts)};
  return make_node(context, operation, operands);
}

View scatter(Places places, View values, std::optional<View> guard) {
  const Context& context = places.starts.node->context;
  const Operation operation = indexing(Kind::scatter, places);
  // Each operand is a node of its own, which the planner can store if it reads the target.
  const DType index_dtype = places.indices.dtype();
  std::array operands{cast(std::move(values), operation.dtype),
                      cast(std::move(places.indices), index_dtype),
                      guard ? cast(std::move(*guard), boolean)
                            : repeat_first(constant(context, true, boolean), operation.shape)};
  return make_node(context, operation, operands);
}

}  // namespace tilewright::expression
