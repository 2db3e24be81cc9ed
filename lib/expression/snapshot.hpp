// Copying a piece of the live graph for planning and running.
#pragma once

#include "expression/graph.hpp"
#include "expression/node.hpp"

namespace tilewright::expression {

struct Snapshot {
  Graph graph;
  GraphKey key;
  /// For each vertex: the node that holds its data, or that should settle if the vertex gets
  /// stored; else null.
  std::vector<NodePtr> nodes;
};

/// What running a snapshot does to the pending nodes that others still refer to.
enum class Shared {
  /// They keep their elements wherever that is free or saves costly work.
  settle,
  /// They stay as they are, and the snapshot can be run again.
  untouched,
};

/// The graph that evaluates a pending node and settles it.
Snapshot snapshot_of(const NodePtr& root);

/// The graph that writes `value` to `target`, which is data of the same shape.
Snapshot snapshot_of(const View& target, const View& value, Shared shared);

}  // namespace tilewright::expression
