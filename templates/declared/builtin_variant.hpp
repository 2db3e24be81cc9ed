// A variant of a built-in template, declared in JSON as a user's is.
#pragma once

#include "kernel/variant.hpp"

namespace tilewright::kernels {

/// The one variant of a declaration under templates/: its source, parameters, constraints,
/// footprint and launches. `sizes_of` gives the declaration's sizes, which no constraint may name.
///
/// The kernels follow codegen/fused.hpp. So KERNEL_PARAMETERS stands for a launch's inputs and
/// outputs, a scalar is an `index_t`, and there is at most one workspace.
Variant builtin_variant(const std::string& path,
                        const std::function<Sizes(const Problem&)>& sizes_of);

}  // namespace tilewright::kernels
