// Elements of any dtype on the host, and their way to and from the device.
#pragma once

#include <span>
#include <string>
#include <vector>

#include <tilewright/array.hpp>

namespace tilewright::tuner::device_check {

/// Scalars that all have the same dtype.
using Elements = std::vector<Scalar>;

/// The elements must not be empty.
Array upload(const Elements& elements, const Context& context);
Elements download(const Array& array);

/// With as many digits as it takes to enter the same number again.
std::string format_element(const Scalar& element);
/// "[1, 2.5, nan]".
std::string format_elements(std::span<const Scalar> elements);

}  // namespace tilewright::tuner::device_check
