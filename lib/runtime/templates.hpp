// A context's templates, for those who declare, tune and test them.
#pragma once

#include <span>

#include <tilewright/execution.hpp>

#include "kernel/registry.hpp"

namespace tilewright::runtime {

/// A copy of the context's registry, which starts with the built-in templates.
kernels::Registry templates_of(const Context& context);

/// Adds to it. Profiles that the context has read already answer for the new template too.
/// Throws ValueError.
const kernels::Template& add_template(const Context& context, kernels::Template declared);

/// Makes the workspaces of users' templates come from `lend`, which must not call the library, and
/// not from the pool. Null undoes that.
void lend_workspaces(const Context& context, std::function<cl_mem(int64_t bytes)> lend);

/// The pending arrays that `build` makes of the operands, of which there is at least one.
std::vector<Array> express(
    std::span<const Array> operands,
    const std::function<std::vector<expression::View>(std::span<const expression::View>)>& build);

/// The same for any number of operands.
std::vector<Array> express(
    const Context& context, std::span<const Array> operands,
    const std::function<std::vector<expression::View>(std::span<const expression::View>)>& build);

}  // namespace tilewright::runtime
