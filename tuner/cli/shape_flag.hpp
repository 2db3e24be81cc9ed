// The values of --shape: 64x32, or A=64,B=32.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tuner/search/shapes.hpp"

namespace tilewright::tuner {

/// One text for each shape. A comma parts two shapes, unless their sizes have names.
std::vector<std::string> split_shapes(const std::vector<std::string>& values);

/// Nothing if the template has other sizes. Throws UsageError.
std::optional<Sizes> parse_shape(const std::string& text, const Template& tmpl);

}  // namespace tilewright::tuner
