#include "expression/snapshot.hpp"

#include <bit>

namespace tilewright::expression {
namespace {

/// The nodes of a computation in the order of its vertices. While it lives, each node's mark is
/// the number of its vertex.
class Numbering {
 public:
  explicit Numbering(const Computation& computation) : nodes_(walk(computation.value.node)) {
    for (size_t index = 0; index < nodes_.size(); ++index)
      nodes_[index]->mark = static_cast<int>(index);
    if (computation.target != nullptr && computation.target->node->mark < 0) {
      nodes_.push_back(computation.target->node);
      nodes_.back()->mark = static_cast<int>(nodes_.size()) - 1;
    }
  }
  Numbering(const Numbering&) = delete;
  Numbering& operator=(const Numbering&) = delete;
  ~Numbering() { unmark(); }

  const std::vector<NodePtr>& nodes() const { return nodes_; }
  std::vector<NodePtr> release() {
    unmark();
    return std::move(nodes_);
  }

 private:
  void unmark() {
    for (const NodePtr& node : nodes_) node->mark = -1;
  }

  std::vector<NodePtr> nodes_;
};

class KeyWriter {
 public:
  explicit KeyWriter(size_t nodes) { key_.words.reserve(8 * nodes + 16); }

  [[gnu::always_inline]] void add(int64_t word) {
    key_.words.push_back(word);
    key_.hash = std::rotl(key_.hash, 7) + word * 0x9e3779b97f4a7c15;
  }

  /// The operands of one node have the same shape, so only the first needs `with_shape`.
  void add(const View& view, bool with_shape) {
    const Layout& layout = view.layout;
    add(int64_t{view.node->mark} << 8 | layout.shape.size());
    if (with_shape) {
      for (const int64_t extent : layout.shape) add(extent);
    }
    if (view.node->kind == Kind::scalar) return;
    add(layout.offset);
    for (const int64_t stride : layout.strides) add(stride);
  }

  void add(const Node& node) {
    // What a settled node once was must not tell two equal graphs apart.
    if (!node.is_pending()) return add(pack(node.kind, node.dtype));
    // A node's shape is the start of its first operand's, so its rank is enough.
    add(pack(node.kind, node.dtype, node.op, node.reduction.fold, node.reduction.finds_position,
             node.precision, node.shape.size()));
    if (node.kind == Kind::product) {
      add(node.depth);
      for (const int64_t stride : node.depth_strides) add(stride);
    }
    for (size_t at = 0; at < node.arity; ++at) add(node.operands[at], at == 0);
  }

  GraphKey finish() && { return std::move(key_); }

 private:
  template <class... Fields>
  static int64_t pack(Fields... fields) {
    int64_t word = 1;
    ((word = word << 8 | static_cast<std::uint8_t>(fields)), ...);
    return word;
  }

  GraphKey key_;
};

GraphKey key_of(const Computation& computation, const std::vector<NodePtr>& nodes,
                const std::vector<int>& kept) {
  KeyWriter key(nodes.size());
  key.add(std::ssize(nodes) << 32 | std::ssize(kept));
  for (const int vertex : kept) key.add(vertex);
  for (const NodePtr& node : nodes) key.add(*node);
  if (computation.target != nullptr) {
    key.add(computation.value, true);
    key.add(*computation.target, false);
  }
  return std::move(key).finish();
}

struct Use {
  long references = 1;  // The walk's own, and those of readers in the graph.
  bool costly = false;
  bool shared = false;
};

/// A node that stays alive after this graph has run may be needed again. Fusing it is still right
/// the first time, unless that would repeat a reduction or a product. Work that is done a second
/// time counts as costly too, so that no loop recomputes an ever longer chain.
std::vector<Use> find_shared(const Computation& computation, const std::vector<NodePtr>& nodes,
                             std::vector<int>& kept) {
  std::vector<Use> uses(nodes.size());
  if (computation.target != nullptr) ++uses[computation.value.node->mark].references;
  for (const NodePtr& node : nodes) {
    for (size_t at = 0; at < node->arity; ++at) ++uses[node->operands[at].node->mark].references;
  }
  for (const NodePtr& node : nodes) {
    if (!node->is_pending()) continue;
    Use& use = uses[node->mark];
    use.shared = node.use_count() > use.references;
    use.costly = node->kind != Kind::elementwise || node->fused_before;
    for (size_t at = 0; at < node->arity; ++at)
      use.costly = use.costly || uses[node->operands[at].node->mark].costly;
    if (!use.shared) continue;
    node->fused_before = true;
    if (use.costly) kept.push_back(node->mark);
    use.costly = false;
  }
  return uses;
}

}  // namespace

Trace trace_of(const Computation& computation) {
  Numbering numbering(computation);
  Trace trace;
  const std::vector<Use> uses = find_shared(computation, numbering.nodes(), trace.kept);
  trace.key = key_of(computation, numbering.nodes(), trace.kept);
  trace.nodes = numbering.release();
  for (size_t index = 0; index < uses.size(); ++index) {
    if (trace.nodes[index]->is_pending() && !uses[index].shared) trace.nodes[index].reset();
  }
  if (computation.target != nullptr) trace.nodes.emplace_back();
  return trace;
}

Graph graph_of(const Computation& computation, const Trace& trace) {
  const Numbering numbering(computation);
  const auto edge = [](const View& view) { return Edge{view.node->mark, view.layout}; };
  Graph graph;
  for (const NodePtr& node : numbering.nodes()) {
    Vertex& vertex = graph.vertices.emplace_back(Vertex{*node});
    for (size_t at = 0; at < node->arity; ++at) vertex.operands[at] = edge(node->operands[at]);
  }
  for (const int vertex : trace.kept) graph.vertices[vertex].keep = true;
  if (const View* target = computation.target) {
    graph.target = edge(*target);
    const Operation store{.kind = Kind::elementwise,
                          .dtype = target->dtype(),
                          .op = Op::cast,
                          .arity = 1,
                          .shape = target->shape()};
    graph.vertices.push_back({store, {edge(computation.value)}});
  }
  return graph;
}

Snapshot snapshot_of(const View& target, const View& value) {
  const Computation computation{value, &target};
  Snapshot snapshot;
  snapshot.graph = graph_of(computation, snapshot);
  Numbering numbering(computation);
  snapshot.key = key_of(computation, numbering.nodes(), {});
  snapshot.nodes = numbering.release();
  for (NodePtr& node : snapshot.nodes) {
    if (node->is_pending()) node.reset();
  }
  snapshot.nodes.emplace_back();
  return snapshot;
}

}  // namespace tilewright::expression
