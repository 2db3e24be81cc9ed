// Telling the right-hand side of `y += A @ x` from an array that the program can still reach.
#pragma once

#include "bindings.hpp"

namespace tilewright::python {

/// To be called as the module is imported.
void inspect_interpreter();

/// Whether the operand of an in-place operator or item assignment is certain to be destroyed when
/// that returns. Call it from the type's slot. When in doubt it says no, which costs a kernel.
bool is_temporary(nb::handle operand);

}  // namespace tilewright::python
