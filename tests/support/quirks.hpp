// What tests must allow for on some drivers.
#pragma once

#include "core/device_info.hpp"
#include "tests/support/support.hpp"

namespace tilewright::test {

inline bool has_quirk(core::Quirk quirk) { return device_info().quirks.contains(quirk); }

/// If so, a kernel with long loops is an error and has no result to check.
inline bool cuts_long_loops() { return has_quirk(core::Quirk::cuts_long_loops); }

/// What a queue holds once it has run any kernel: there, the record that reports a cut loop.
inline int64_t queue_bytes() { return cuts_long_loops() ? 256 : 0; }

}  // namespace tilewright::test
