// Comparisons that promotion would get wrong, since no dtype that every device has holds both
// sides.
#pragma once

#include <optional>

#include "expression/elementwise.hpp"

namespace tilewright::expression {

constexpr bool is_comparison(Op op) { return op >= Op::equal && op <= Op::greater_equal; }

/// The result, where an integer would be rounded on its way to the common dtype. Nothing if
/// promotion is exact, perhaps after a number among the two values has been replaced.
std::optional<View> compare_exactly(const Context& context, Op op, std::span<Value> values);

}  // namespace tilewright::expression
