// For the tuner, which compiles in one process and runs in another.
#pragma once

#include <tilewright/execution.hpp>

namespace tilewright::runtime {

/// Compiles all that the statement needs on the default queue, and launches nothing.
void compile(const Statement& statement);

}  // namespace tilewright::runtime
