// Building nodes that read and write vectors at computed positions. Kernels check each position.
#pragma once

#include <optional>

#include "expression/node.hpp"

namespace tilewright::expression {

/// Elements that are chosen by indices, each from a vector in one node.
struct Places {
  /// `vector[indices]`. Both constructors throw IndexError if there are indices into no elements.
  Places(View vector, View its_indices);
  /// Each index has a vector of its own, whose first element is at its place in `firsts`.
  Places(View firsts, int64_t length, int64_t stride, View its_indices);

  Indexed vectors;
  View starts;
  View indices;
};

View gather(Places places);

/// `places = values`, where `guard` holds, as the value of a computation whose target is the
/// places' `starts`.
View scatter(Places places, View values, std::optional<View> guard);

}  // namespace tilewright::expression
