// What the functions in this folder, which are composed of other array functions, have in common.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <tilewright/array.hpp>
#include <tilewright/execution.hpp>

#include "support/arithmetic.hpp"

namespace tilewright::composed {

/// The int64 vector 0, 1, ..., count - 1, as a pending array.
Array positions(const Context& context, int64_t count);
/// The array that the value is; null for a number.
const Array* array_in(Operand& value);
/// The number that the value is; null for an array.
const Scalar* number_in(Operand& value);
/// The value as an array of this dtype. A number is converted as in an assignment, and has no axes.
Array as_array(Operand value, DType dtype, const Context& context);
/// A pending copy, for a result that must be no view of its operand.
inline Array as_new(const Array& x) { return x.astype(x.dtype()); }
/// For a result whose shape was read from its operands. A statement must not compute it again from
/// other elements.
inline Array evaluated(Array x) {
  evaluate(x);
  return x;
}
/// Both in the dtype and the shape that they have together.
std::pair<Array, Array> promote(const Operand& a, const Operand& b);

/// A C function of arrays of one shape, whose parameters are named a, b, c and so on.
Array call_c(std::string body, std::vector<Array> arguments, DType dtype);

/// A view that takes `index` along one axis, and all of the others.
Array view_along(const Array& x, size_t axis, const Index& index);
/// A view of a vector that lies along one axis of so many.
Array on_axis(const Array& vector, size_t axis, size_t rank);

/// Each counted from the start. Throws AxisError, or ValueError for one that is repeated.
Dims resolve_axes(const Axes& axes, size_t rank, std::string_view operation);
/// The axes that are not among these, in order.
Dims other_axes(const Dims& axes, size_t rank);
/// The extents of some axes.
Shape extents_of(const Array& x, const Dims& axes);
Dims joined(Dims first, const Dims& second);

/// float64, or float32 on a device that lacks it.
DType widest_float(const Context& context);
/// The dtype itself if it is a float, else float32.
inline DType real_dtype(DType dtype) { return is_floating(dtype) ? dtype : float32; }
/// One in which both are compared with the least rounding that the device allows.
DType comparable_dtype(const Array& a, const Array& b);

}  // namespace tilewright::composed
