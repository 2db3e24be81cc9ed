// Building nodes that join arrays.
#pragma once

#include <vector>

#include "expression/node.hpp"

namespace tilewright::expression {

/// A new node of this dtype, with the parts one after another along `axis`. Their other extents are
/// the same, and at least one has elements.
///
/// Each part is a launch, into which the work that makes it is fused. But neighbours that are in
/// memory and have the same shape, strides and dtype share one.
View concatenate(std::vector<View> parts, size_t axis, DType dtype);

}  // namespace tilewright::expression
