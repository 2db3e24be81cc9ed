// A piece of the live graph, taken for planning and running.
#pragma once

#include <span>
#include <vector>

#include "expression/graph.hpp"
#include "expression/key.hpp"
#include "expression/node.hpp"

namespace tilewright::expression {

/// What may differ, for one vertex, between two runs of one plan.
struct Slot {
  /// The node that holds its data or its scalar, or that should settle if the vertex gets stored;
  /// else null.
  Node* node = nullptr;
  /// The element of that data from which the graph's offsets count.
  int64_t origin = 0;
};

/// All that running a cached plan needs. Every call makes one, so it copies as little as it can.
struct Trace {
  GraphKey key;
  /// By vertex.
  std::vector<Slot> slots;
  /// The vertices that must be stored.
  std::vector<int> kept;
  /// See Graph.
  bool has_aliases = false;
  /// Keeps alive the nodes in `slots` that nothing else in the computation does.
  std::vector<NodePtr> held;
  /// Scratch.
  std::vector<Node*> walked;
};

/// Computing `values`: each into its target, which is data of the same shape. With no targets,
/// all of each value's node goes into a new buffer.
struct Computation {
  std::span<const View> values;
  std::span<const View> targets{};
};

/// Pending nodes that others still refer to keep their elements, where that is free or saves work.
/// Overwrites `trace`, whose memory is reused. It is valid while the computation's views live.
void take_trace(const Computation& computation, Trace& trace);

/// The graph that `trace` was just made from.
Graph graph_of(const Computation& computation, const Trace& trace);

/// Has its own copy of the graph, leaves every pending node as it is, and can be run again.
struct Snapshot : Trace {
  Graph graph;
  /// The pending vertices whose nodes the user holds, and which are new arrays (Node::is_new_array)
  /// or come from random numbers.
  std::vector<std::pair<int, NodePtr>> new_arrays;
  /// The scalar vertices that are keys of random numbers, and their nodes.
  std::vector<std::pair<int, NodePtr>> random_keys;

  /// Gives each of those a new key.
  void draw_anew();
  /// Reads from now on the elements of those `new_arrays` that have been written to.
  void follow_writes();
};

/// Whether computing `value` reads an alias of the target. The planner sees only the overlaps
/// within one node, so such a value must be stored before the target is written.
bool reads_alias_of(const View& target, const View& value);

Snapshot snapshot_of(const Computation& computation);
inline Snapshot snapshot_of(const View& target, const View& value) {
  return snapshot_of({{&value, 1}, {&target, 1}});
}

}  // namespace tilewright::expression
