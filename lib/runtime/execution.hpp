// For the tuner, which compiles in one process and runs in another.
#pragma once

#include <tilewright/execution.hpp>

#include "expression/graph.hpp"

namespace tilewright::runtime {

/// Compiles all that the statement needs on the default queue, and launches nothing.
void compile(const Statement& statement);
/// The same for a graph.
void compile(const Context& context, const expression::Graph& graph);

}  // namespace tilewright::runtime
