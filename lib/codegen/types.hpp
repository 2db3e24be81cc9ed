// How dtypes and operators are spelled in OpenCL C.
#pragma once

#include <string>
#include <string_view>

#include "expression/operators.hpp"

namespace tilewright::codegen {

/// The type of an element in memory.
std::string_view stored_type(DType dtype);
/// The type that its value is computed in.
std::string_view value_type(DType dtype);
/// Which DECODE_ and ENCODE_ macros of lanes.cl convert between the two.
std::string_view encoding(DType dtype);

/// `value`, converted as NumPy's `astype` does, but not yet rounded to 16 bits.
std::string conversion(const std::string& value, DType from, DType to);
/// The function that this expression calls; empty if it calls none.
std::string conversion_definition(DType from, DType to);

/// The name and the definition of the function that applies an operator to values of a dtype.
std::string function_name(expression::Op op, DType dtype);
std::string function_definition(expression::Op op, DType dtype);

/// The value that leaves any other as it is when `fold` combines them.
std::string identity_of(expression::Op fold, DType dtype);

}  // namespace tilewright::codegen
