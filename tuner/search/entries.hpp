// Joining entries of one key, so that no shape loses its choice by accident.
#pragma once

#include "kernel/template.hpp"
#include "profile/profile.hpp"

namespace tilewright::tuner {

/// How many shapes a covering entry was fitted on; 0 for one that covers nothing.
size_t fitted_shapes(const profile::Entry& entry);

/// What to store after a tuning, given the entry that the file holds by then, if any. Shapes tuned
/// before stay tuned, and unless `fresh` has a coverage, every other shape keeps its choice.
profile::Entry merge_entries(const kernels::Template& tmpl, const profile::Entry* old,
                             const profile::Entry& fresh);

/// One entry from some that were made apart. The one fitted on the most shapes covers all sizes,
/// and the others' shapes are pinned. Where they disagree, a pin beats a fitted shape, and then the
/// later entry wins.
profile::Entry join_entries(const kernels::Template& tmpl,
                            const std::vector<profile::Entry>& entries);

}  // namespace tilewright::tuner
