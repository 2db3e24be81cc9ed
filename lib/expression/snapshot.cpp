#include "expression/snapshot.hpp"

#include <algorithm>

#include "expression/elementwise.hpp"

namespace tilewright::expression {
namespace {

/// Lists the nodes of a computation in the order of its vertices.
struct Numbering : Walk {
  Numbering(const Computation& computation, std::vector<Node*>& nodes) : Walk(nodes) {
    for (const View& value : computation.values) extend(*value.node);
    for (const View& target : computation.targets) include(*target.node);
  }
};

/// Fills in the key, and a slot for each node, of a trace whose nodes are in a walk.
void describe(const Computation& computation, Trace& trace) {
  GraphKey& key = trace.key;
  key.clear();
  key.add(std::ssize(trace.walked) << 32 | std::ssize(trace.kept) << 1 | int{trace.has_aliases});
  for (const int vertex : trace.kept) key.add(vertex);
  key.add(trace.walked, computation.values, computation.targets);

  // The vertices that store to the targets come last, and have empty slots.
  trace.slots.assign(trace.walked.size() + computation.targets.size(), {});
  Slot* slot = trace.slots.data();
  for (Node* node : trace.walked) {
    const bool is_wanted = !node->is_pending() || node->visit.shared;
    *slot++ = {is_wanted ? node : nullptr, std::max<int64_t>(node->visit.origin, 0)};
  }
}

/// A node that stays alive after this graph has run may be needed again. Fusing it is still right
/// the first time, unless that would repeat a launch. Work that is done a second time counts as
/// costly too, so that no loop recomputes an ever longer chain.
void keep_shared(const Computation& computation, Trace& trace) {
  const auto note_sharing = [](const NodePtr& node, long own) {
    node->visit.shared = node.use_count() > node->visit.references + own;
  };
  for (const View& value : computation.values) note_sharing(value.node, 1);
  for (const NodePtr& sibling : trace.held) note_sharing(sibling, 0);
  for (const Node* node : trace.walked) {
    for (size_t at = 0; at < node->arity; ++at) note_sharing(node->operand(at).node, 0);
  }
  // A value with no target is wanted for itself.
  for (const View& value : computation.values.subspan(computation.targets.size()))
    value.node->visit.shared = value.node->visit.costly = true;
  for (Node* node : trace.walked) {
    if (!node->is_pending()) continue;
    bool costly = node->visit.costly || node->is_costly() || node->fused_before;
    for (size_t at = 0; at < node->arity; ++at)
      costly = costly || node->operand(at).node->visit.costly;
    node->visit.costly = costly && !node->visit.shared;
    node->fused_before = node->fused_before || node->visit.shared;
    if (costly && node->visit.shared) trace.kept.push_back(node->visit.number);
  }
}

/// The trace's nodes must be in a walk.
Graph copy_graph(const Computation& computation, const Trace& trace) {
  const auto edge = [&](const View& view) {
    Edge result{view.node->visit.number, view.layout};
    result.layout.offset -= trace.slots[result.vertex].origin;
    return result;
  };
  Graph graph;
  graph.has_aliases = trace.has_aliases;
  for (const Node* node : trace.walked) {
    Vertex& vertex = graph.vertices.emplace_back(Vertex{*node});
    for (size_t at = 0; at < node->arity; ++at) vertex.operands.push_back(edge(node->operand(at)));
  }
  for (const int vertex : trace.kept) graph.vertices[vertex].keep = true;
  for (size_t at = 0; at < computation.targets.size(); ++at) {
    const View& target = computation.targets[at];
    const Operation store{
        .kind = Kind::elementwise, .dtype = target.dtype(), .arity = 1, .shape = target.shape()};
    graph.stores.push_back({static_cast<int>(graph.vertices.size()), edge(target),
                            target.layout.offset == 0 && core::is_row_major(target.layout)});
    graph.vertices.push_back({store, {edge(computation.values[at])}});
  }
  return graph;
}

/// The pending values in `apart` get buffers of their own.
Snapshot take_snapshot(const Computation& computation, const std::vector<Node*>& apart) {
  Snapshot snapshot;
  std::vector<Node*> nodes;
  const Numbering numbering(computation, nodes);
  snapshot.walked = nodes;
  for (const Node* node : apart) snapshot.kept.push_back(node->visit.number);
  snapshot.has_aliases = !apart.empty();
  describe(computation, snapshot);
  snapshot.graph = copy_graph(computation, snapshot);

  std::vector<bool> is_random(nodes.size());
  const auto hold = [&](const View& view) {
    const int vertex = view.node->visit.number;
    if (!view.node->is_pending()) {
      snapshot.held.push_back(view.node);
    } else if ((view.node->is_new_array || is_random[vertex]) && view.node->handles > 0) {
      snapshot.new_arrays.emplace_back(vertex, view.node);
    }
  };
  for (const Node* node : nodes) {
    const int vertex = node->visit.number;
    if (node->next_key) {
      snapshot.random_keys.emplace_back(vertex, nullptr);
      is_random[vertex] = true;
    }
    for (size_t at = 0; at < node->arity; ++at) {
      hold(node->operand(at));
      if (is_random[node->operand(at).node->visit.number]) is_random[vertex] = true;
    }
  }
  std::ranges::for_each(computation.targets, hold);
  std::ranges::for_each(computation.values, hold);
  return snapshot;
}

}  // namespace

void take_trace(const Computation& computation, Trace& trace) {
  trace.held.clear();
  Numbering numbering(computation, trace.walked);
  trace.held = numbering.take_siblings();
  trace.kept.clear();
  keep_shared(computation, trace);
  describe(computation, trace);
}

Graph graph_of(const Computation& computation, const Trace& trace) {
  std::vector<Node*> nodes;
  const Numbering numbering(computation, nodes);
  return copy_graph(computation, trace);
}

// In new nodes, since the expression that the snapshot was taken of keeps its values.
void Snapshot::draw_anew() {
  for (auto& [vertex, own] : random_keys) {
    const Node& former = *slots[vertex].node;
    own = random_key(former.context, former.next_key).node;
    slots[vertex].node = own.get();
  }
}

void Snapshot::follow_writes() {
  std::erase_if(new_arrays, [&](const std::pair<int, NodePtr>& array) {
    const auto& [vertex, node] = array;
    if (!node->was_written) return false;
    graph.vertices[vertex] = {{.dtype = node->dtype, .shape = node->shape}};
    slots[vertex].node = node.get();
    held.push_back(node);
    key.add(-1 - vertex);
    return true;
  });
}

bool reads_alias_of(const View& target, const View& value) {
  const driver::Buffer* const written = target.node->buffer.get();
  if (written == nullptr || !written->is_aliased) return false;
  std::vector<Node*> nodes;
  const Walk walk(*value.node, nodes);
  return std::any_of(nodes.begin(), nodes.end(), [&](const Node* node) {
    return node->buffer && node->buffer->is_alias_of(*written);
  });
}

Snapshot snapshot_of(const Computation& computation) {
  std::vector<View> values(computation.values.begin(), computation.values.end());
  std::vector<Node*> apart;
  const auto reads_an_alias = [&](const View& value) {
    return std::ranges::any_of(computation.targets,
                               [&](const View& target) { return reads_alias_of(target, value); });
  };
  if (std::ranges::any_of(values, reads_an_alias)) {
    for (View& value : values) {
      value = cast(value, value.dtype());
      apart.push_back(value.node.get());
    }
  }
  return take_snapshot({values, computation.targets}, apart);
}

}  // namespace tilewright::expression
