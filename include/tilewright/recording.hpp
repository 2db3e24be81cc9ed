/// Workloads for `tune`, made with no run of the program.
#pragma once

#include <string>

#include <tilewright/execution.hpp>

namespace tilewright {

/// The text that `TILEWRIGHT_RECORD` would record of one `enqueue`. Compiles and runs nothing.
/// Such texts can be joined end to end.
std::string recording_of(const Statement& statement);
/// The same for an expression; an array that is not pending has no steps.
std::string recording_of(const Array& expression);

}  // namespace tilewright
