#include "planner/formulas.hpp"

#include <algorithm>
#include <map>

#include "planner/family.hpp"

namespace tilewright::planner {
namespace {

using codegen::Access;
using codegen::Instruction;
using codegen::Start;
using core::Layout;
using expression::Edge;
using expression::Graph;
using expression::Kind;
using expression::Vertex;

const Vertex* core_in(const Graph& graph, const Region& region) {
  for (const Member& member : region.members) {
    if (graph.vertices[member.vertex].kind == Kind::core) return &graph.vertices[member.vertex];
  }
  return nullptr;
}

/// The layout with the unit axes of `shape`, which has its other axes too.
Layout with_unit_axes(const Layout& layout, const Shape& shape) {
  if (layout.shape == shape) return layout;
  Layout result{shape, {}, layout.offset};
  const int64_t* stride = layout.strides.begin();
  for (const int64_t extent : shape) result.strides.push_back(extent == 1 ? 0 : *stride++);
  return result;
}

class Drafter {
 public:
  Drafter(const Graph& graph, const FusedKernel& kernel)
      : graph_(graph), core_(find_core(graph, kernel)) {
    add_ports(kernel.back());
    for (const Region& region : kernel) add_region(region);
  }

  Draft take() && { return std::move(draft_); }

 private:
  struct Leaf {
    const DraftPort* port;
    int vertex;
    int gathered_by;
    Layout layout;

    friend bool operator==(const Leaf&, const Leaf&) = default;
  };

  struct Gather {
    const Member* member = nullptr;
    /// Its `locate` instruction, once there is one.
    int positions = -1;
  };

  static void add_port(std::vector<DraftPort>& ports, std::string name, DType dtype,
                       const Shape& shape) {
    ports.push_back({{name.append(std::to_string(ports.size())), dtype}, shape});
  }

  void add_ports(const Region& leader) {
    const Vertex& root = graph_.vertices[leader.root()];
    const Shape loops = core::select_axes(core::row_major(root.shape), leader.result_axes).shape;
    if (core_ == nullptr) {
      add_port(draft_.inputs, "input", root.dtype, loops);
      return add_port(draft_.outputs, "output", root.dtype, loops);
    }
    const Member& member = *std::ranges::find_if(leader.members, [&](const Member& each) {
      return graph_.vertices[each.vertex].kind == Kind::core;
    });
    for (size_t at = 0; at < core_->arity; ++at) {
      add_port(draft_.inputs, "input", graph_.vertices[core_->operands[at].vertex].dtype,
               member.operands[at].shape);
      draft_.inputs.back().is_uniform = core_->use_of(at) == Use::uniform;
    }
    if (!core_->siblings) {
      return add_port(draft_.outputs, "output", core_->dtype,
                      matcher_of(*core_).takes_any_order() ? loops : core_->shape);
    }
    for (const auto& [dtype, shape] : core_->siblings->results)
      add_port(draft_.outputs, "output", dtype, shape);
  }

  void add_region(const Region& region) {
    DraftPort& output = draft_.outputs[output_of(graph_, region)];
    const Vertex* scatter = nullptr;
    for (const Member& member : region.members) {
      const Vertex& vertex = graph_.vertices[member.vertex];
      if (vertex.kind == Kind::gather) gathers_[member.vertex] = {&member};
      if (vertex.kind == Kind::scatter) scatter = &vertex;
    }
    const bool is_all_input = core_ == nullptr && scatter == nullptr;
    for (auto member = region.members.rbegin(); member != region.members.rend(); ++member) {
      const int feeds = is_all_input ? 0 : member->feeds;
      computed_[member->vertex] =
          add(feeds == Member::after_core ? output : draft_.inputs[feeds], *member);
    }
    if (is_all_input) append(output, {.kind = Instruction::result, .dtype = output.dtype});

    const Edge own{region.root(), core::row_major(graph_.vertices[region.root()].shape)};
    const Edge& target = region.destination ? *region.destination : own;
    const Layout layout = core::select_axes(target.layout, region.result_axes);
    if (scatter == nullptr) {
      add_access(output, target.vertex, layout);
    } else {
      add_indirect(output, target.vertex, layout, scattered_by_, scatter->indexed.stride);
    }
  }

  /// Returns the instruction that gives the member's elements.
  int add(DraftPort& port, const Member& member) {
    const Vertex& vertex = graph_.vertices[member.vertex];
    switch (vertex.kind) {
      case Kind::core:
        for (size_t at = 0; at < member.operands.size(); ++at)
          operand_of(draft_.inputs[at], member, at);
        return append(port, {.kind = Instruction::result, .dtype = vertex.dtype});
      case Kind::elementwise:
        return append(port, {.kind = vertex.function ? Instruction::call : Instruction::apply,
                             .dtype = vertex.dtype,
                             .op = vertex.op,
                             .operands = operands_of(port, member, 0),
                             .function = vertex.function});
      case Kind::choice:
        return add_choice(port, member);
      default:
        return add_indexing(port, member);
    }
  }

  static int append(DraftPort& port, Instruction instruction) {
    port.formula.push_back(std::move(instruction));
    return static_cast<int>(port.formula.size()) - 1;
  }

  /// A choice is one load, which has a start for each option.
  int add_choice(DraftPort& port, const Member& member) {
    const Vertex& vertex = graph_.vertices[member.vertex];
    const int chosen_by = operand_of(port, member, 0);
    const int access = add_access(port, vertex.operands[1].vertex, member.operands[1]);
    draft_.accesses[access].chosen_by = chosen_by;
    for (size_t at = 2; at < vertex.arity; ++at) {
      draft_.accesses[access].starts.push_back(
          {vertex.operands[at].vertex, member.operands[at].offset});
    }
    return append(port, {.kind = Instruction::load, .dtype = vertex.dtype, .source = access});
  }

  /// A gather or a scatter is its values. The positions go to the accesses.
  int add_indexing(DraftPort& port, const Member& member) {
    const Vertex& vertex = graph_.vertices[member.vertex];
    const bool scatters = vertex.kind == Kind::scatter;
    if (scatters) {
      scattered_by_ = append(port, {.kind = Instruction::locate,
                                    .dtype = int64,
                                    .operands = operands_of(port, member, 1),
                                    .length = vertex.indexed.length});
    } else {
      positions_of(port, member.vertex);  // To check them, even if no access needs them.
    }
    const int values = scatters                        ? operand_of(port, member, 0)
                       : vertex.indexed.is_one_of_many ? add_located_load(port, member)
                                                       : operand_of(port, member, 1);
    return append(port, {.kind = Instruction::apply, .dtype = vertex.dtype, .operands = {values}});
  }

  int add_located_load(DraftPort& port, const Member& gather) {
    const Vertex& vertex = graph_.vertices[gather.vertex];
    const int access = add_indirect(port, vertex.operands[1].vertex, gather.operands[1],
                                    positions_of(port, gather.vertex), vertex.indexed.stride);
    return append(port, {.kind = Instruction::load, .dtype = vertex.dtype, .source = access});
  }

  int positions_of(DraftPort& port, int gather) {
    auto& [member, positions] = gathers_.at(gather);
    if (positions >= 0) return positions;
    return positions = append(port, {.kind = Instruction::locate,
                                     .dtype = int64,
                                     .operands = {operand_of(port, *member, 0)},
                                     .length = graph_.vertices[gather].indexed.length});
  }

  int add_access(DraftPort& port, int vertex, const Layout& layout) {
    const Vertex& source = graph_.vertices[vertex];
    const int buffer = source.kind == Kind::positions ? Start::positions : vertex;
    draft_.accesses.push_back({{{buffer, layout.offset}}, source.dtype});
    draft_.layouts.push_back(with_unit_axes(layout, port.shape));
    return port.accesses.emplace_back(static_cast<int>(draft_.accesses.size()) - 1);
  }

  /// A layout that stands still in the loops.
  static Layout fixed(const DraftPort& port, int64_t offset) {
    return {port.shape, Strides::filled(port.shape.size(), 0), offset};
  }

  /// An access that also moves by a `locate` instruction, if any.
  int add_indirect(DraftPort& port, int vertex, const Layout& layout, int located_by = -1,
                   int64_t stride = 0) {
    const int index = add_access(port, vertex, layout);
    Access& access = draft_.accesses[index];
    access.is_indirect = true;
    access.located_by = located_by;
    access.located_stride = stride;
    return index;
  }

  std::vector<int> operands_of(DraftPort& port, const Member& member, size_t first) {
    std::vector<int> operands;
    for (size_t at = first; at < member.operands.size(); ++at)
      operands.push_back(operand_of(port, member, at));
    return operands;
  }

  /// The instruction that gives an operand's elements, added if the formula has none yet.
  int operand_of(DraftPort& port, const Member& member, size_t at) {
    const Vertex& reader = graph_.vertices[member.vertex];
    const int vertex = reader.operands[at].vertex;
    const Vertex& source = graph_.vertices[vertex];
    if (reader.use_of(at) == Use::uniform && source.kind != Kind::scalar) {
      return append(
          port, {.kind = Instruction::address,
                 .dtype = source.dtype,
                 .source = add_indirect(port, vertex, fixed(port, member.operands[at].offset))});
    }
    if (const auto found = computed_.find(vertex); found != computed_.end()) return found->second;

    const bool is_gathered = reader.kind == Kind::gather && at == 1;
    const Leaf leaf{&port, vertex, is_gathered ? member.vertex : member.gathered_by,
                    member.operands[at]};
    for (const auto& [known, instruction] : leaves_) {
      if (known == leaf) return instruction;
    }
    return leaves_.emplace_back(leaf, append(port, read(port, leaf))).second;
  }

  Instruction read(DraftPort& port, const Leaf& leaf) {
    const Vertex& source = graph_.vertices[leaf.vertex];
    if (source.kind == Kind::scalar)
      return {.kind = Instruction::scalar, .dtype = source.dtype, .source = leaf.vertex};
    const int access =
        leaf.gathered_by < 0
            ? add_access(port, leaf.vertex, leaf.layout)
            : add_indirect(port, leaf.vertex, fixed(port, leaf.layout.offset),
                           positions_of(port, leaf.gathered_by), leaf.layout.strides[0]);
    return {.kind = Instruction::load, .dtype = source.dtype, .source = access};
  }

  const Graph& graph_;
  const Vertex* core_;
  Draft draft_;
  std::map<int, int> computed_;
  std::vector<std::pair<Leaf, int>> leaves_;
  std::map<int, Gather> gathers_;
  int scattered_by_ = -1;
};

}  // namespace

const Vertex* find_core(const Graph& graph, const FusedKernel& kernel) {
  return core_in(graph, kernel.back());
}

size_t output_of(const Graph& graph, const Region& region) {
  const Vertex* const core = core_in(graph, region);
  return core == nullptr ? 0 : core->result;
}

Draft make_draft(const Graph& graph, const FusedKernel& kernel) {
  return Drafter(graph, kernel).take();
}

Draft make_copy(const Graph& graph, const Region& region, const Edge& target) {
  const Vertex& root = graph.vertices[region.root()];
  const DType dtype = root.dtype;
  Draft draft;
  draft.layouts = {core::select_axes(core::row_major(root.shape), region.result_axes),
                   core::select_axes(target.layout, region.result_axes)};
  draft.accesses = {{{{region.root(), 0}}, dtype},
                    {{{target.vertex, target.layout.offset}}, dtype}};
  const auto port = [&](const char* name, Instruction::Kind kind, int access) {
    return DraftPort{{name, dtype, {{.kind = kind, .dtype = dtype}}, {}, {access}},
                     draft.layouts[0].shape};
  };
  draft.inputs = {port("input0", Instruction::load, 0)};
  // With the cast that an assignment has, so that both run one program.
  draft.inputs[0].formula.push_back({.kind = Instruction::apply, .dtype = dtype, .operands = {0}});
  draft.outputs = {port("output0", Instruction::result, 1)};
  return draft;
}

}  // namespace tilewright::planner
