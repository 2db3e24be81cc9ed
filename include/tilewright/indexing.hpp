/// NumPy's indexing by arrays of integers and by masks.
///
/// Negative indices count from the end. One that is out of range touches no memory outside the
/// array, and makes the next read-back or `synchronize` throw IndexError. The length of a mask's
/// result depends on its elements, so a mask waits for the device.
#pragma once

#include <optional>
#include <variant>
#include <vector>

#include <tilewright/array.hpp>

namespace tilewright {

/// An `Index`, or an array of integers or bools.
using Selector = std::variant<std::int64_t, Slice, NewAxis, Ellipsis, Array>;

/// `x[selectors]`. With an array among them it is a new array, which fuses into what reads it.
Array get_items(Array x, std::vector<Selector> selectors);
/// `x[selectors] = value`. Of several values for one element, any one is kept.
void set_items(const Array& x, std::vector<Selector> selectors, Operand value);

/// The parts of `x` at these indices along an axis; with no axis, of its flattened elements.
Array take(Array x, Array indices, std::optional<std::int64_t> axis = std::nullopt);
/// From each line along the axis, the elements that the same line of `indices` names.
Array take_along_axis(Array x, Array indices, std::int64_t axis = -1);

/// The row-major positions of the elements that are not zero, as int64.
Array flatnonzero(Array x);
/// The same as coordinates, with an array for each axis.
std::vector<Array> nonzero(Array x);

}  // namespace tilewright
