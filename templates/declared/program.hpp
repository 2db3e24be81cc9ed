// The program of a declared variant: the user's source, what stands before it, and its arguments.
//
// A plain kernel sees only its macros. A fused one follows the generated code of its ports, which
// it reaches through LOAD_name and STORE_name.
#pragma once

#include "kernel/declaration.hpp"
#include "kernel/render.hpp"

namespace tilewright::kernels {

/// The name and the text of each parameter, of each computed macro, and of `T`.
std::vector<std::pair<std::string, std::string>> macros_of(const Declaration& declaration,
                                                           const DeclaredVariant& variant,
                                                           const Setting& setting);

/// See Variant::render.
Program program_of(const Declaration& declaration, const DeclaredVariant& variant,
                   const Invocation& invocation, const Setting& setting);

}  // namespace tilewright::kernels
