// What tells a declared variant from others of the same name.
#pragma once

#include "kernel/declaration.hpp"

namespace tilewright::kernels {

/// Changes with all that decides what a candidate does, and not with comments, indentation or the
/// names of files. Constraints and the further values of parameters are left out, since a candidate
/// is checked against those whenever it is chosen.
std::string fingerprint_of(const Declaration& declaration, const DeclaredVariant& variant);

}  // namespace tilewright::kernels
