// Templates that take the place of declarations which are not at hand, so that entries can be
// joined.
#pragma once

#include <string>
#include <vector>

#include "kernel/registry.hpp"

namespace tilewright::tuner {

/// Adds one for each unknown template of which more than one of these profiles has entries. It has
/// the sizes and the variants' fingerprints that the latest entries record, and cannot run.
kernels::Registry with_stand_ins(kernels::Registry templates,
                                 const std::vector<std::string>& profiles);

}  // namespace tilewright::tuner
