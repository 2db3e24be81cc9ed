#include "expression/node.hpp"

#include <algorithm>
#include <utility>

namespace tilewright::expression {
namespace {

constexpr int64_t max_pending_nodes = 4096;
constexpr int64_t max_dropped_arrays = 16;

void forget_former_readers(Node& node) {
  std::erase_if(node.readers, [](const std::weak_ptr<Node>& weak) {
    const NodePtr reader = weak.lock();
    return !reader || !reader->is_pending();
  });
}

void add_reader(Node& node, const NodePtr& reader) {
  if (node.readers.size() == node.readers.capacity()) {
    forget_former_readers(node);
    node.readers.reserve(2 * node.readers.size() + 2);
  }
  node.readers.push_back(reader);
}

/// Dropping the last reference to a long chain must not recurse down all of it.
void release_operands(Node& node) {
  constexpr int64_t max_depth = 32;
  thread_local std::vector<NodePtr>* postponed = nullptr;
  // A weight bounds the depth of the graph under its node.
  if (node.weight <= max_depth) {
    for (View& operand : node.first_operands) operand.node.reset();
    node.further_operands.clear();
    return;
  }
  std::vector<NodePtr> own;
  const bool is_outermost = postponed == nullptr;
  if (is_outermost) postponed = &own;
  for (View& operand : node.first_operands) postponed->push_back(std::move(operand.node));
  for (View& operand : node.further_operands) postponed->push_back(std::move(operand.node));
  while (!own.empty()) {
    const NodePtr next = std::move(own.back());
    own.pop_back();
  }
  if (is_outermost) postponed = nullptr;
}

}  // namespace

Node::~Node() {
  if (arity > 0) release_operands(*this);
}

void Node::settle(driver::OwnedBuffer elements) {
  buffer = std::move(elements);
  kind = Kind::data;
  arity = 0;
  siblings.reset();
  release_operands(*this);
  weight = 1;
  largest = core::count(shape);
}

View make_node(const Context& context, const Operation& operation, std::span<View> operands) {
  auto node = std::make_shared<Node>(context, operation);
  node->largest = core::count(operation.shape);
  for (View& operand : operands) {
    Node& source = *operand.node;
    if (source.is_pending())
      node->next_weighing = std::max(node->next_weighing, source.next_weighing);
    node->weight = std::min(node->weight + source.weight, 4 * max_pending_nodes);
    node->largest = std::max(node->largest, source.largest);
    View& slot = node->arity < max_arity ? node->first_operands[node->arity]
                                         : node->further_operands.emplace_back();
    slot = std::move(operand);
    ++node->arity;
  }
  return {std::move(node), core::row_major(operation.shape)};
}

std::vector<View> make_results(const std::shared_ptr<const Core>& core,
                               std::span<const View> operands,
                               std::vector<Siblings::Result> results) {
  const auto siblings = std::make_shared<Siblings>(Siblings{std::move(results), {}});
  std::vector<View> views;
  for (const auto& [dtype, shape] : siblings->results) {
    core::check_shape(shape, dtype);
    std::vector<View> own(operands.begin(), operands.end());
    views.push_back(make_node(operands.front().node->context,
                              {.kind = Kind::core,
                               .dtype = dtype,
                               .result = static_cast<std::uint8_t>(views.size()),
                               .shape = shape,
                               .core = core,
                               .siblings = siblings},
                              own));
    siblings->nodes.push_back(views.back().node);
  }
  return views;
}

// One call of the API adds only a few nodes, so the recursion is shallow.
void register_as_reader(const NodePtr& node) {
  if (std::exchange(node->is_known_reader, true)) return;
  for (size_t at = 0; at < node->arity; ++at) {
    const NodePtr& operand = node->operand(at).node;
    if (operand->kind == Kind::scalar) continue;
    add_reader(*operand, node);
    register_as_reader(operand);
  }
}

void Walk::extend(Node& root) {
  for (Node* node = &root; node != nullptr;) {
    if (node->visit.next_operand == node->arity) {
      if (node->siblings && node->visit.number < 0) include_siblings_of(*node);
      include(*node);
      node = node->visit.parent;
      continue;
    }
    Node* const operand = node->operand(node->visit.next_operand++).node.get();
    if (operand->visit.references++ > 0) continue;
    operand->visit.parent = node;
    node = operand;
  }
}

void Walk::include_siblings_of(Node& node) {
  node.visit.first_sibling = static_cast<int>(nodes_.size());
  for (const std::weak_ptr<Node>& weak : node.siblings->nodes) {
    NodePtr sibling = weak.lock();
    if (!sibling || sibling.get() == &node || !sibling->is_pending()) continue;
    for (size_t at = 0; at < node.arity; ++at) ++node.operand(at).node->visit.references;
    sibling->visit.next_operand = node.arity;
    sibling->visit.first_sibling = node.visit.first_sibling;
    ++sibling->visit.references;
    include(*sibling);
    siblings_.push_back(std::move(sibling));
  }
}

void Walk::include(Node& node) {
  if (node.visit.number >= 0) return;
  node.visit.number = static_cast<int>(nodes_.size());
  nodes_.push_back(&node);
}

std::vector<NodePtr> held_readers(Node& node) {
  if (node.readers.empty()) return {};
  std::vector<NodePtr> met;
  const auto meet_readers = [&](Node& source) {
    forget_former_readers(source);
    for (const auto& weak : source.readers) {
      if (NodePtr reader = weak.lock(); reader && reader->visit.number < 0) {
        reader->visit.number = 0;
        met.push_back(std::move(reader));
      }
    }
  };
  std::vector<NodePtr> held;
  meet_readers(node);
  for (size_t next = 0; next < met.size(); ++next) {
    if (met[next]->handles > 0) {
      held.push_back(met[next]);
    } else {
      meet_readers(*met[next]);
    }
  }
  for (const NodePtr& reader : met) reader->visit.number = -1;
  return held;
}

bool is_overgrown(const NodePtr& node) {
  if (node->weight <= node->next_weighing) return false;
  std::vector<Node*> nodes;
  const Walk walk(*node, nodes);
  node->weight = std::ssize(nodes);
  node->next_weighing = std::clamp<int64_t>(2 * node->weight, 32, max_pending_nodes + 64);
  const auto dropped = std::ranges::count_if(nodes, &Node::is_dropped);
  return node->weight > max_pending_nodes || dropped > max_dropped_arrays;
}

}  // namespace tilewright::expression
