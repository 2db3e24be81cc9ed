// Whether two views of one buffer have an element in common.
#pragma once

#include "core/layout.hpp"

namespace tilewright::core {

/// False for views that lie apart, and for those that take turns, as different columns of a matrix
/// do. True for all others, though a few of those have nothing in common. Neither may be empty.
bool may_overlap(const Layout& a, const Layout& b);

/// Whether steps along two axes lead to one element, as they do in sliding windows.
bool overlaps_itself(const Layout& layout);

}  // namespace tilewright::core
