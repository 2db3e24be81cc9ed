// Calls of OpenCL's math functions on whole packs, with what some drivers need around them.
#pragma once

#include <string>
#include <vector>

#include "codegen/addressing.hpp"
#include "expression/operators.hpp"

namespace tilewright::codegen {

/// Statements that fill the pack `result` from the packs `operands`, which hold this dtype.
std::string call_builtin(const expression::Operator& row, DType dtype, const std::string& result,
                         const std::vector<std::string>& operands, const Style& style);

}  // namespace tilewright::codegen
