// What a declared variant's expressions come to, for some parameters, a device and some sizes.
#pragma once

#include "kernel/declaration.hpp"

namespace tilewright::kernels {

/// A variant with just the name, the parameters, and those constraints that name no size.
Variant rules_of(const Declaration& declaration, const DeclaredVariant& declared);

Footprint footprint_at_sizes(const Declaration& declaration, const DeclaredVariant& variant,
                             const Setting& setting);
/// The same, as far as it does not depend on the sizes.
Footprint least_footprint(const Declaration& declaration, const DeclaredVariant& variant,
                          const Setting& setting);

/// See Variant::find_fault_at_sizes.
std::optional<std::string> find_fault_at_sizes(const Declaration& declaration,
                                               const DeclaredVariant& variant,
                                               const Setting& setting);

/// One launch for each that is declared, with no arguments yet. It may have no groups.
Schedule schedule_of(const DeclaredVariant& variant, const Setting& setting);

/// The size of an array of any kind.
int64_t bytes_of(const DeclaredArgument& argument, const Setting& setting);

/// That of a scalar that is computed. Throws ValueError if its dtype cannot hold it.
int64_t value_of(const DeclaredArgument& argument, const Setting& setting);

}  // namespace tilewright::kernels
