#include "planner/draft.hpp"

#include <algorithm>
#include <map>

namespace tilewright::planner {
namespace {

using core::Layout;
using expression::Edge;
using expression::Graph;
using expression::Kind;
using expression::Vertex;

class Drafter {
 public:
  Drafter(const Graph& graph, const Region& region) : graph_(graph) {
    draft_.result_rank = region.result_axes.size();
    for (const Member& member : region.members) {
      if (graph.vertices[member.vertex].kind != Kind::elementwise)
        draft_.kind = graph.vertices[member.vertex].kind;
    }
  }

  void add(const Member& member) {
    const Vertex& vertex = graph_.vertices[member.vertex];
    Step& step = draft_.step;
    // With no reduction or product, all the work is the template's input.
    Formula& formula =
        member.is_input || draft_.kind == Kind::elementwise ? step.input : step.output;
    if (vertex.kind == Kind::elementwise) {
      Instruction instruction{.kind = Instruction::apply, .dtype = vertex.dtype, .op = vertex.op};
      for (size_t at = 0; at < vertex.arity; ++at) {
        instruction.operands.push_back(
            value_of(formula, vertex.operands[at].vertex, member.operands[at]));
      }
      computed_[member.vertex] = append(formula, std::move(instruction));
      return;
    }
    if (vertex.kind == Kind::reduction) {
      step.reduction = vertex.reduction;
      reduction_loops_ = member.operands[0].shape;
      step.value_dtype =
          step.input[value_of(step.input, vertex.operands[0].vertex, member.operands[0])].dtype;
    } else {
      step.precision = vertex.precision;
      step.value_dtype = vertex.dtype;
      step.sizes.k = vertex.depth;
      for (size_t at = 0; at < 2; ++at) {
        step.factors.push_back({add_access(vertex.operands[at].vertex, member.operands[at], false),
                                vertex.depth_strides[at]});
      }
    }
    step.result_dtype = vertex.dtype;
    computed_[member.vertex] =
        append(formula, {.kind = Instruction::result, .dtype = vertex.dtype});
  }

  Draft finish(int buffer, const Layout& target) && {
    Step& step = draft_.step;
    if (draft_.kind == Kind::elementwise) {
      step.value_dtype = step.result_dtype = step.input.back().dtype;
      step.output.push_back({.kind = Instruction::result, .dtype = step.result_dtype});
    }
    step.target = add_access(buffer, target, true);
    // Accesses to the result stand still while the reduced axes run.
    const Shape loops = draft_.kind == Kind::reduction ? reduction_loops_ : target.shape;
    for (Layout& layout : draft_.layouts) {
      layout.shape = loops;
      while (layout.strides.size() < loops.size()) layout.strides.push_back(0);
    }
    return std::move(draft_);
  }

 private:
  static int append(Formula& formula, Instruction instruction) {
    formula.push_back(std::move(instruction));
    return static_cast<int>(formula.size()) - 1;
  }

  int add_access(int vertex, const Layout& layout, bool in_step) {
    const Vertex& source = graph_.vertices[vertex];
    draft_.step.accesses.push_back(
        {source.kind == Kind::positions ? Access::positions : vertex, source.dtype});
    draft_.layouts.push_back(layout);
    draft_.in_step_with_target.push_back(in_step);
    return static_cast<int>(draft_.layouts.size()) - 1;
  }

  /// The instruction that gives a vertex's elements, added if the formula has none yet.
  int value_of(Formula& formula, int vertex, const Layout& layout) {
    if (const auto found = computed_.find(vertex); found != computed_.end()) return found->second;
    for (const Leaf& leaf : leaves_) {
      if (leaf.formula == &formula && leaf.vertex == vertex && leaf.layout == layout)
        return leaf.instruction;
    }
    Instruction instruction{
        .kind = Instruction::scalar, .dtype = graph_.vertices[vertex].dtype, .source = vertex};
    if (graph_.vertices[vertex].kind != Kind::scalar) {
      instruction.kind = Instruction::load;
      instruction.source = add_access(
          vertex, layout, draft_.kind == Kind::elementwise || &formula == &draft_.step.output);
    }
    leaves_.push_back({&formula, vertex, layout, append(formula, instruction)});
    return leaves_.back().instruction;
  }

  struct Leaf {
    const Formula* formula;
    int vertex;
    Layout layout;
    int instruction;
  };

  const Graph& graph_;
  Draft draft_;
  Shape reduction_loops_;
  std::map<int, int> computed_;
  std::vector<Leaf> leaves_;
};

}  // namespace

Draft make_draft(const Graph& graph, const Region& region, const Edge& target) {
  Drafter drafter(graph, region);
  std::for_each(region.members.rbegin(), region.members.rend(),
                [&](const Member& member) { drafter.add(member); });
  return std::move(drafter).finish(target.vertex,
                                   core::select_axes(target.layout, region.result_axes));
}

bool reads_what_it_writes(const Draft& draft) {
  const Step& step = draft.step;
  const Layout& written = draft.layouts[step.target];
  for (size_t at = 0; at < step.accesses.size(); ++at) {
    if (step.accesses[at].buffer != step.accesses[step.target].buffer) continue;
    if (draft.in_step_with_target[at] && draft.layouts[at] == written) continue;
    core::Reach read = core::reach(draft.layouts[at]);
    for (const Factor& factor : step.factors) {
      if (factor.access != static_cast<int>(at)) continue;
      (factor.depth_stride < 0 ? read.first : read.last) +=
          (step.sizes.k - 1) * factor.depth_stride;
    }
    if (read.overlaps(core::reach(written))) return true;
  }
  return false;
}

}  // namespace tilewright::planner
