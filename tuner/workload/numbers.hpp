// Numbers as spreadsheets write them.
#pragma once

#include <string_view>

#include "support/arithmetic.hpp"

namespace tilewright::tuner {

/// Reads 4096, 4096.0, 4,096, 4.096, 4 096, 4'096 and 4.096E+03 alike. Throws ValueError that says
/// why the cell is not a whole number from 0 to 2^53, or can be read in two ways.
int64_t parse_whole_number(std::string_view cell, char separator);

}  // namespace tilewright::tuner
