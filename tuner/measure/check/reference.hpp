// What each operator should give, computed on the host. A unary one ignores `b`.
#pragma once

#include <tilewright/scalar.hpp>

#include "expression/operators.hpp"

namespace tilewright::tuner::device_check {

/// Correctly rounded to double where IEEE 754 asks for that, and otherwise as exact as it can be.
long double float_reference(expression::Op op, double a, double b);

/// For integers and bools, in the dtype of the operands.
Scalar integer_reference(expression::Op op, const Scalar& a, const Scalar& b);

}  // namespace tilewright::tuner::device_check
