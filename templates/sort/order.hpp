// Building the nodes that sort.
#pragma once

#include "expression/closure.hpp"

namespace tilewright::kernels {

using expression::View;

/// NumPy's order, in which NaN is the greatest and -0 equals 0, unless the closure has a function.
struct Order {
  bool descends = false;
  /// Whether its first argument goes before its second.
  expression::Closure closure{};
};

/// The keys in order along an axis. Equal ones stay as they were.
View sort(View keys, size_t axis, Order order = {});

/// The same, and then values of the keys' shape, which move with them.
std::vector<View> sort_by_key(View keys, View values, size_t axis, Order order = {});

}  // namespace tilewright::kernels
