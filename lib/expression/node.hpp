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

using NodePtr = std::shared_ptr<Node>;

/// Some of a node's elements. A pending node is viewed as the row-major array that it will be.
struct View {
  // Not an aggregate, since GCC clears an array of those with an instruction that is slow to start.
  View() noexcept {}
  explicit View(NodePtr whole) : node(std::move(whole)) {}
  View(NodePtr shown, const Layout& part) : node(std::move(shown)), layout(part) {}

  NodePtr node;
  Layout layout;

  const Shape& shape() const { return layout.shape; }
  DType dtype() const;
};

/// Starts out pending, with an operation and operands, or as data. Evaluating turns it into data.
struct Node : Operation {
  Node(Context its_context, const Operation& operation)
      : Operation(operation), context(std::move(its_context)) {}
  Node(const Node&) = delete;
  Node& operator=(const Node&) = delete;
  ~Node();

  /// Turns the node into data, and lets its operands go.
  void settle(driver::OwnedBuffer elements);

  /// Whether it is data that no array of the user's shows any more.
  bool is_dropped() const { return kind == Kind::data && handles == 0; }

  const View& operand(size_t at) const {
    return at < max_arity ? first_operands[at] : further_operands[at - max_arity];
  }

  Context context;  // First, so that it outlives the buffer.
  std::array<View, max_arity> first_operands;
  std::vector<View> further_operands;
  driver::OwnedBuffer buffer;
  /// A scalar's value, as the kernel takes it.
  uint64_t bits = 0;
  /// If the scalar is the key of some random numbers: the generator's next key.
  std::shared_ptr<std::atomic<uint64_t>> next_key;

  /// How many of the user's arrays show this node.
  std::atomic<int> handles = 0;
  /// The pending nodes that read this one, and some that no longer do.
  std::vector<std::weak_ptr<Node>> readers;
  /// Whether an earlier kernel computed the elements without storing them.
  bool fused_before = false;
  /// An upper bound on the nodes in the pending graph, and the bound at which to count them.
  int64_t weight = 1;
  int64_t next_weighing = 32;
  /// The elements of the largest node in that graph.
  int64_t largest = 0;

  /// Whether the user may count on it being an array of its own, as the result of `concatenate` is.
  /// A statement that reads it while it is pending then sees later writes to it.
  bool is_new_array = false;
  bool was_written = false;
  /// See expression/channels_last.hpp.
  bool is_channels_last = false;

  /// Whether its operands know it as a reader.
  bool is_known_reader = false;

  /// Scratch for the walk that is under way, kept here so that a walk allocates nothing.
  struct Visit {
    /// The node's place in the walk; -1 if it has not been met.
    int number = -1;
    std::uint8_t next_operand = 0;
    bool costly = false;
    bool shared = false;
    /// How many readers in the walk refer to it, and the first of them.
    long references = 0;
    Node* parent = nullptr;
    /// The place of the first of its siblings.
    int first_sibling = -1;
    /// See Slot::origin; -1 until the key has a view of it.
    int64_t origin = -1;
  } visit;
};

inline DType View::dtype() const { return node->dtype; }

/// The view's first element, repeated in this shape.
inline View repeat_first(View view, const Shape& shape) {
  return {std::move(view.node), {shape, Strides::filled(shape.size(), 0), view.layout.offset}};
}

/// The last two axes swapped, if there are two.
inline View transposed(View view) {
  for (Dims* dims : {&view.layout.shape, &view.layout.strides}) {
    if (dims->size() > 1) std::swap(dims->back(), (*dims)[dims->size() - 2]);
  }
  return view;
}

/// A view of all of a new node. Moves from the operands.
View make_node(const Context& context, const Operation& operation, std::span<View> operands = {});

/// The same for each result of a core. There are at most 256.
std::vector<View> make_results(const std::shared_ptr<const Core>& core,
                               std::span<const View> operands,
                               std::vector<Siblings::Result> results);

/// Makes a node that the user is about to hold, and the new ones under it, known to their operands.
void register_as_reader(const NodePtr& node);

/// Every node that a root needs, with operands before their readers and the root last. A
/// node's pending siblings stand just before it. Each node's
/// `visit` is valid while the walk lives.
class Walk {
 public:
  /// `nodes` is where to list them.
  explicit Walk(std::vector<Node*>& nodes) : nodes_(nodes) { nodes.clear(); }
  Walk(Node& root, std::vector<Node*>& nodes) : Walk(nodes) { extend(root); }
  Walk(const Walk&) = delete;
  Walk& operator=(const Walk&) = delete;
  ~Walk() {
    for (Node* node : nodes_) node->visit = {};
  }

  /// Appends those of another root's nodes that are not listed.
  void extend(Node& root);
  /// Appends a node that has no operands, unless it is listed.
  void include(Node& node);

  /// The siblings that the walk keeps alive. Each counts as a reference.
  std::vector<NodePtr> take_siblings() { return std::move(siblings_); }

 private:
  void include_siblings_of(Node& node);

  std::vector<Node*>& nodes_;
  std::vector<NodePtr> siblings_;
};

/// The pending nodes that the user holds and that read `node`, directly or through unheld ones.
std::vector<NodePtr> held_readers(Node& node);

/// Whether the pending graph under `node` has grown so large, or keeps so many arrays alive that
/// the user has dropped, that it should be evaluated. Takes constant time on average.
bool is_overgrown(const NodePtr& node);

}  // namespace tilewright::expression
