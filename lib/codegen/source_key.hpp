// Telling, without generating it, whether a step needs the same source as an earlier one.
#pragma once

#include <string>
#include <vector>

#include "codegen/fused.hpp"

namespace tilewright::codegen {

/// The extents, strides, offsets and lengths of the ports, which generated code takes as arguments.
/// Their order depends on none of them.
std::vector<const int64_t*> numbers_of(const Ports& ports);

/// If two steps have the same key under one style, `generate` gives them the same source, and
/// arguments that differ only where Fused::numbers says.
std::string source_key(const Ports& ports, const Holes& holes, const Style& style);

}  // namespace tilewright::codegen
