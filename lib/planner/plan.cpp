#include "planner/plan.hpp"

#include <algorithm>
#include <utility>

#include "planner/formulas.hpp"
#include "planner/hazards.hpp"
#include "planner/isolate.hpp"
#include "planner/joint_draft.hpp"

namespace tilewright::planner {
namespace {

using expression::Graph;

Step make_step(Draft draft, const Matcher& matcher, Precision precision) {
  draft.precision = precision;
  Match match = matcher.match(draft);
  return {{std::move(match), std::move(draft).finish()}};
}

/// Takes the draft of a chain that has one stage.
Draft take_draft(const Graph& graph, Chain& chain) {
  return chain.stages.size() > 1 ? join_drafts(graph, chain) : std::move(chain.stages[0].draft);
}

/// The regions that a chain stores, each with the access that it is stored to.
std::vector<std::pair<Region*, int>> stored_regions(const Graph& graph, Chain& chain,
                                                    const Draft& draft) {
  std::vector<std::pair<Region*, int>> stored;
  for (Stage& stage : chain.stages) {
    if (!stage.is_stored) continue;
    for (Region& region : stage.kernel) {
      const std::span<const int> targets = draft.outputs[output_of(graph, region)].targets();
      stored.emplace_back(&region, targets[chain.stages.size() > 1 ? stored.size() : 0]);
    }
  }
  return stored;
}

/// Makes the scatter at the end of a graph read nothing but temporaries.
Graph with_scatter_apart(Graph graph) {
  const int scatter = graph.vertices.back().operands[0].vertex;
  for (const expression::Edge& operand : graph.vertices[scatter].operands)
    graph.vertices[operand.vertex].keep = true;
  return graph;
}

/// The buffers of pending vertices that a step writes, or that it touches at all.
std::vector<int> temporaries_of(const Step& step, const Graph& graph, bool written_only) {
  std::vector<int> buffers;
  for (const codegen::Access& access : step.ports.accesses) {
    for (const auto& [buffer, offset] : access.starts) {
      if (buffer != codegen::Start::positions && graph.vertices[buffer].is_pending() &&
          (!written_only || step.ports.writes(buffer)))
        buffers.push_back(buffer);
    }
  }
  return buffers;
}

void note_lifetimes(Plan& plan, const Graph& graph) {
  enum Mark { allocated = 1, completed = 2, released = 4 };
  std::vector<int> marks(graph.vertices.size());
  const auto is_first = [&](int buffer, Mark mark) {
    return (std::exchange(marks[buffer], marks[buffer] | mark) & mark) == 0;
  };
  for (Step& step : plan) {
    for (const int buffer : temporaries_of(step, graph, true)) {
      const expression::Vertex& vertex = graph.vertices[buffer];
      const auto bytes = static_cast<int64_t>(core::count(vertex.shape) * size_of(vertex.dtype));
      if (is_first(buffer, allocated)) step.allocates.push_back({buffer, bytes});
    }
  }
  for (auto step = plan.rbegin(); step != plan.rend(); ++step) {
    for (const int buffer : temporaries_of(*step, graph, true)) {
      if (is_first(buffer, completed)) step->completes.push_back(buffer);
    }
    for (const int buffer : temporaries_of(*step, graph, false)) {
      if (is_first(buffer, released)) step->releases.push_back(buffer);
    }
  }
}

}  // namespace

// From the last kernel back to the first, so that each knows what is read after it. A result that
// would overwrite any of that goes to a buffer of its own, and is copied at the very end.
Plan make_plan(const Graph& graph, const PlanOptions& options) {
  std::vector<Chain> chains =
      make_chains(graph, fuse(graph, options.max_argument_bytes), options.max_argument_bytes);
  Plan plan;
  Plan copies;
  Reads later;
  for (; !chains.empty(); chains.pop_back()) {
    Chain& chain = chains.back();
    const expression::Vertex* const core =
        chain.folded.empty() ? find_core(graph, chain.stages[0].kernel) : nullptr;
    const Matcher& matcher = core != nullptr        ? matcher_of(*core)
                             : chain.folded.empty() ? options.elementwise
                                                    : options.chain;
    Draft draft = take_draft(graph, chain);
    const size_t copies_before = copies.size();
    for (const auto& [stored, target] : stored_regions(graph, chain, draft)) {
      Region& region = *stored;
      if (!region.destination || graph.vertices[region.destination->vertex].is_pending()) continue;
      if (!later.are_spoiled_by(draft, target, matcher)) continue;
      if (draft.accesses[target].is_indirect) return make_plan(with_scatter_apart(graph), options);
      copies.push_back(make_step(make_copy(graph, region, *region.destination), options.elementwise,
                                 options.precision));
      if (options.isolates) copies.back().alone = isolate_copy(graph, region);
      region.destination.reset();
    }
    if (copies.size() > copies_before) {
      for (Stage& stage : chain.stages) stage.draft = make_draft(graph, stage.kernel);
      draft = take_draft(graph, chain);
    }
    if (!graph.stores.empty()) later.add(draft);
    plan.push_back(make_step(std::move(draft), matcher, options.precision));
    if (core != nullptr) plan.back().core = core->core;
    if (options.isolates) plan.back().alone = isolate(graph, chain);
  }
  std::reverse(plan.begin(), plan.end());
  std::move(copies.rbegin(), copies.rend(), std::back_inserter(plan));
  note_lifetimes(plan, graph);
  return plan;
}

}  // namespace tilewright::planner
