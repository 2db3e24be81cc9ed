// The planner's output: steps, each of which one template can run.
#pragma once

#include <vector>

#include "planner/family.hpp"

namespace tilewright::planner {

struct Allocation {
  int vertex;
  int64_t bytes;
};

struct Step : kernels::Invocation {
  /// The buffers to allocate first.
  std::vector<Allocation> allocates{};
  /// Of the buffers that the plan allocated: those that no later step writes, and those that no
  /// later step touches.
  std::vector<int> completes{};
  std::vector<int> releases{};
};

using Plan = std::vector<Step>;

struct PlanOptions {
  /// What runs the kernels that have no core. Its drafts have one input and one output.
  const Matcher& elementwise;
  /// The most that one kernel's arguments may take.
  int64_t max_argument_bytes = 1024;
  /// See Draft::precision.
  Precision precision = Precision::ieee;
};

/// Cuts a graph whose results have elements into steps. Takes time in proportion to its size.
Plan make_plan(const expression::Graph& graph, const PlanOptions& options);

}  // namespace tilewright::planner
