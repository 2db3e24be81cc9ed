// Elementwise operators on the public types. All functions take their operands.
#pragma once

#include "expression/operators.hpp"

#include <tilewright/array.hpp>

namespace tilewright::runtime {

Array apply(expression::Op op, Array& x);
Array apply(expression::Op op, Operand& x);
Array apply(expression::Op op, Operand& a, Operand& b);
Array apply(expression::Op op, Operand& a, Operand& b, Operand& c);

/// `target = op(target, value)`, in place.
void update(expression::Op op, const Array& target, Operand& value);

}  // namespace tilewright::runtime
