// Building nodes that join arrays.
#pragma once

#include <vector>

#include "expression/node.hpp"

namespace tilewright::expression {

/// A new node of this dtype, with the parts one after another along `axis`. Their other extents are
/// the same, and at least one has elements.
///
/// Each part is a launch, into which the work that makes it is fused. But three or more neighbours
/// share one if they have the same shape, strides and dtype, and are data or views of one node.
View concatenate(std::vector<View> parts, size_t axis, DType dtype);

}  // namespace tilewright::expression
