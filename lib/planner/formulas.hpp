// From the vertices of a kernel to the formulas of its ports.
#pragma once

#include "planner/draft.hpp"
#include "planner/fusion.hpp"

namespace tilewright::planner {

/// The kernel's core, or null. With several results, any of them.
const expression::Vertex* find_core(const expression::Graph& graph, const FusedKernel& kernel);

/// A kernel with no core gets one input, which does all the work, and one output, which stores it.
/// But a scatter's work decides where to store, and so is all in the output.
Draft make_draft(const expression::Graph& graph, const FusedKernel& kernel);

/// The same for a copy of a region's result, from its own buffer to `target`.
Draft make_copy(const expression::Graph& graph, const Region& region,
                const expression::Edge& target);

/// Which of its draft's outputs is the region's.
size_t output_of(const expression::Graph& graph, const Region& region);

}  // namespace tilewright::planner
