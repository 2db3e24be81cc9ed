#include "expression/node.hpp"

#include <algorithm>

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
  constexpr int max_depth = 32;
  thread_local int depth = 0;
  thread_local std::vector<NodePtr>* postponed = nullptr;

  std::vector<NodePtr> own;
  if (depth++ == 0) postponed = &own;
  for (View& operand : node.operands) {
    if (operand.node && depth > max_depth) postponed->push_back(std::move(operand.node));
    operand.node.reset();
  }
  while (!own.empty()) {
    const NodePtr next = std::move(own.back());
    own.pop_back();
  }
  if (--depth == 0) postponed = nullptr;
}

}  // namespace

Node::~Node() {
  if (arity > 0) release_operands(*this);
}

void Node::settle(driver::OwnedBuffer elements) {
  buffer = std::move(elements);
  kind = Kind::data;
  arity = 0;
  weight = 1;
  release_operands(*this);
}

View make_node(const Context& context, const Operation& operation, std::span<View> operands) {
  auto node = std::make_shared<Node>(context, operation);
  for (View& operand : operands) {
    Node& source = *operand.node;
    if (source.kind != Kind::scalar) add_reader(source, node);
    if (source.is_pending())
      node->next_weighing = std::max(node->next_weighing, source.next_weighing);
    node->weight = std::min(node->weight + source.weight, 4 * max_pending_nodes);
    node->operands[node->arity++] = std::move(operand);
  }
  return {std::move(node), core::row_major(operation.shape)};
}

std::vector<NodePtr> walk(const NodePtr& root) {
  struct Visit {
    const NodePtr* node;
    size_t next_operand;
  };
  std::vector<NodePtr> order;
  std::vector<Visit> path;
  order.reserve(12);
  path.reserve(8);
  path.push_back({&root, 0});
  while (!path.empty()) {
    Visit& visit = path.back();
    Node& node = **visit.node;
    if (visit.next_operand < node.arity) {
      const NodePtr& operand = node.operands[visit.next_operand++].node;
      if (operand->mark < 0) path.push_back({&operand, 0});
    } else {
      node.mark = 0;
      order.push_back(*visit.node);
      path.pop_back();
    }
  }
  for (const NodePtr& node : order) node->mark = -1;
  return order;
}

std::vector<NodePtr> held_readers(Node& node) {
  std::vector<NodePtr> met;
  const auto meet_readers = [&](Node& source) {
    forget_former_readers(source);
    for (const auto& weak : source.readers) {
      if (NodePtr reader = weak.lock(); reader && reader->mark < 0) {
        reader->mark = 0;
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
  for (const NodePtr& reader : met) reader->mark = -1;
  return held;
}

bool is_overgrown(const NodePtr& node) {
  if (node->weight <= node->next_weighing) return false;
  const std::vector<NodePtr> nodes = walk(node);
  node->weight = std::ssize(nodes);
  node->next_weighing = std::clamp<int64_t>(2 * node->weight, 32, max_pending_nodes + 64);
  const auto dropped = std::count_if(nodes.begin(), nodes.end(), [](const NodePtr& each) {
    return each->kind == Kind::data && each->handles == 0;
  });
  return node->weight > max_pending_nodes || dropped > max_dropped_arrays;
}

}  // namespace tilewright::expression
