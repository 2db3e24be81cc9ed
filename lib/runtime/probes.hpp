// Trying out what a variant relies on, before it is trusted with a result.
#pragma once

#include "runtime/command_list.hpp"

namespace tilewright::runtime {

/// Whether the variant may be used. Its probe, if it has one, runs once for each context, on a
/// queue of its own.
bool passes_probe(detail::ContextState& context, const kernels::Variant& variant);

/// Whether that has been tried, and has failed.
bool has_failed_probe(const detail::ContextState& context, const kernels::Variant& variant);

}  // namespace tilewright::runtime
