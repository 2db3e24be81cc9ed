// Images whose shape is (images, channels, axes...), and whose channels lie last in memory. A node
// is always row-major, so such an image is a transposed view of one that has the channels last.
#pragma once

#include "expression/node.hpp"

namespace tilewright::expression {

/// The same elements with the second axis moved to the end, and with that undone.
Layout to_channels_last(Layout layout);
Layout from_channels_last(Layout layout);

/// Whether the channels lie closer together than the places of an image do.
bool has_channels_last(const Layout& image);

/// The image whose elements a new node has with the channels last. Elementwise work on it keeps
/// that order.
View as_channels_last(View node);

/// Whether it is such an image, or a part of one.
inline bool keeps_channels_last(const View& view) {
  return view.node->is_channels_last && view.shape().size() > 2 && view.layout.strides[1] == 1;
}

/// If one of the operands `keeps_channels_last` and all broadcast to its rank, moves their channels
/// last, and gives true. Null pointers are passed over.
bool move_channels_last(std::initializer_list<View*> operands);

/// What `build` makes of the operands elementwise, with its channels last if theirs can be moved
/// so.
template <class Build>
View in_channel_order(std::initializer_list<View*> operands, const Build& build) {
  return move_channels_last(operands) ? as_channels_last(build()) : build();
}

}  // namespace tilewright::expression
