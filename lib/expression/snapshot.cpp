#include "expression/snapshot.hpp"

#include <algorithm>

namespace tilewright::expression {
namespace {

Snapshot copy_nodes(std::vector<NodePtr> nodes) {
  Snapshot snapshot{.graph = {}, .key = {}, .nodes = std::move(nodes)};
  std::vector<Vertex>& vertices = snapshot.graph.vertices;
  vertices.reserve(snapshot.nodes.size() + 2);
  for (const NodePtr& node : snapshot.nodes) {
    node->mark = static_cast<int>(vertices.size());
    Vertex& vertex = vertices.emplace_back();
    // What a settled node once was must not tell two equal graphs apart.
    static_cast<Operation&>(vertex) =
        node->kind == Kind::data ? Operation{.dtype = node->dtype} : *node;
    for (size_t at = 0; at < node->arity; ++at) {
      vertex.operands[at] = {node->operands[at].node->mark, node->operands[at].layout};
    }
  }
  for (const NodePtr& node : snapshot.nodes) node->mark = -1;
  return snapshot;
}

/// A node that stays alive after this graph has run may be needed again. Fusing it is still right
/// the first time, unless that would repeat a reduction or a product. Work that is done a
/// second time counts as costly too, so that no loop recomputes an ever longer chain.
void keep_shared_nodes(Snapshot& snapshot) {
  std::vector<Vertex>& vertices = snapshot.graph.vertices;
  struct Use {
    long references = 1;  // The snapshot's own, and those of readers in the graph.
    bool costly = false;
  };
  std::vector<Use> uses(vertices.size());
  for (const Vertex& vertex : vertices) {
    for (size_t at = 0; at < vertex.arity; ++at) ++uses[vertex.operands[at].vertex].references;
  }
  for (size_t index = 0; index < vertices.size(); ++index) {
    Vertex& vertex = vertices[index];
    NodePtr& node = snapshot.nodes[index];
    if (!node || !vertex.is_pending() || vertex.keep) continue;
    bool costly = vertex.kind != Kind::elementwise || node->fused_before;
    for (size_t at = 0; at < vertex.arity; ++at)
      costly = costly || uses[vertex.operands[at].vertex].costly;
    if (node.use_count() > uses[index].references) {
      vertex.keep = costly;
      node->fused_before = true;
    } else {
      node.reset();
    }
    uses[index].costly = costly && !vertex.keep;
  }
}

}  // namespace

Snapshot snapshot_of(const NodePtr& root) {
  Snapshot snapshot = copy_nodes(walk(root));
  snapshot.graph.vertices.back().keep = true;
  keep_shared_nodes(snapshot);
  snapshot.key = GraphKey(snapshot.graph);
  return snapshot;
}

Snapshot snapshot_of(const View& target, const View& value, Shared shared) {
  Snapshot snapshot = copy_nodes(walk(value.node));
  std::vector<Vertex>& vertices = snapshot.graph.vertices;
  std::vector<NodePtr>& nodes = snapshot.nodes;
  const Edge source{static_cast<int>(nodes.size()) - 1, value.layout};

  const auto found = std::find(nodes.begin(), nodes.end(), target.node);
  snapshot.graph.target = Edge{static_cast<int>(found - nodes.begin()), target.layout};
  if (found == nodes.end()) {
    vertices.emplace_back().dtype = target.dtype();
    nodes.push_back(target.node);
  }
  vertices.push_back({{.kind = Kind::elementwise,
                       .dtype = target.dtype(),
                       .op = Op::cast,
                       .arity = 1,
                       .shape = target.shape()},
                      {source}});
  nodes.emplace_back();

  if (shared == Shared::settle) {
    keep_shared_nodes(snapshot);
  } else {
    for (NodePtr& node : nodes) {
      if (node && node->is_pending()) node.reset();
    }
  }
  snapshot.key = GraphKey(snapshot.graph);
  return snapshot;
}

}  // namespace tilewright::expression
