// The live expression graph, which arrays point into. A context's lock guards all its nodes.
#pragma once

#include <atomic>
#include <memory>
#include <span>
#include <vector>

#include <tilewright/context.hpp>

#include "driver/buffer.hpp"
#include "expression/graph.hpp"

namespace tilewright::expression {

struct Node;
using NodePtr = std::shared_ptr<Node>;

/// Some of a node's elements. A pending node is viewed as the row-major array that it will be.
struct View {
  NodePtr node{};
  Layout layout{};

  const Shape& shape() const { return layout.shape; }
  DType dtype() const;
};

/// Starts out pending, with an operation and operands, or as data. Evaluating turns it into data.
struct Node : Operation {
  Node(Context owner, const Operation& operation)
      : Operation(operation), context(std::move(owner)) {}
  Node(const Node&) = delete;
  Node& operator=(const Node&) = delete;
  ~Node();

  /// Turns the node into data, and lets its operands go.
  void settle(driver::OwnedBuffer elements);

  Context context;  // First, so that it outlives the buffer.
  std::array<View, max_arity> operands;
  driver::OwnedBuffer buffer;
  /// A scalar's value, as the kernel takes it.
  uint64_t bits = 0;

  /// How many of the user's arrays show this node.
  std::atomic<int> handles = 0;
  /// The pending nodes that read this one, and some that no longer do.
  std::vector<std::weak_ptr<Node>> readers;
  /// Whether an earlier kernel computed the elements without storing them.
  bool fused_before = false;
  /// An upper bound on the nodes in the pending graph, and the bound at which to count them.
  int64_t weight = 1;
  int64_t next_weighing = 32;

  /// Scratch for walks: the node's place in the current one, or -1.
  int mark = -1;
};

inline DType View::dtype() const { return node->dtype; }

/// A view of all of a new node, which becomes a reader of its operands.
View make_node(const Context& context, const Operation& operation, std::span<View> operands = {});

/// Every node that `root` needs, with operands before their readers and `root` last.
std::vector<NodePtr> walk(const NodePtr& root);

/// The pending nodes that the user holds and that read `node`, directly or through unheld ones.
std::vector<NodePtr> held_readers(Node& node);

/// Whether the pending graph under `node` has grown so large, or keeps so many arrays alive that
/// the user has dropped, that it should be evaluated. Takes constant time on average.
bool is_overgrown(const NodePtr& node);

}  // namespace tilewright::expression
