// NumPy's rules for broadcasting, indexing and reshaping, as functions from layout to layout.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "core/layout.hpp"

namespace tilewright::core {

/// The shape that both broadcast to, if any.
std::optional<Shape> common_shape(const Shape& a, const Shape& b);

/// Throws ValueError, naming `operation`, if the layout does not broadcast to `shape`.
Layout broadcast(const Layout& layout, const Shape& shape, std::string_view operation);

/// Basic indexing. Throws IndexError, or ValueError for a step of zero.
Layout index(const Layout& layout, const std::vector<Index>& indices);

/// `wanted`, with its -1 filled in. Throws ValueError unless it holds as many elements as `shape`.
Shape resolve_reshape(const Shape& shape, const Shape& wanted);

/// The same elements in another shape of equal size, if strides can express that.
std::optional<Layout> reshape(const Layout& layout, const Shape& shape);

/// A matrix's diagonal that lies `k` above the main one.
Layout diagonal(const Layout& matrix, int64_t k);

}  // namespace tilewright::core
