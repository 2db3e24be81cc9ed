// NumPy's file format for one array.
#pragma once

#include <string_view>
#include <vector>

namespace tilewright::core {

/// The elements of a row-major, little-endian array of numbers. Throws ValueError with the cause.
std::vector<double> parse_npy(std::string_view bytes);

}  // namespace tilewright::core
