// Single elements of any dtype, on the host.
#pragma once

#include <tilewright/scalar.hpp>

namespace tilewright::core {

/// The element at `source`, as a strong scalar.
Scalar load_element(DType dtype, const void* source);

/// Stores `value` as NumPy's `astype` would: floats round to nearest, and integers wrap.
void store_element(DType dtype, const Scalar& value, void* destination);

/// `value` as it would be loaded after being stored in this dtype.
Scalar converted(const Scalar& value, DType dtype);

/// Whether a finite `value`, without its fraction, is in the range of an integer dtype.
bool fits(const Scalar& value, DType integer);

/// The scalar's own dtype; for a weak one bool, int64 or float32.
DType natural_dtype(const Scalar& value);

}  // namespace tilewright::core
