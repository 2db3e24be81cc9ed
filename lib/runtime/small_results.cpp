#include "runtime/small_results.hpp"

#include <span>

namespace tilewright::runtime {

using expression::Node;
using expression::NodePtr;

namespace {

// Results are spared until they are this many and keep this much alive.
constexpr size_t spared_results = 16;
constexpr int64_t spared_bytes = 32 << 20;

/// For each result, whether it keeps a dropped array alive that none of the spared ones needs.
std::vector<bool> find_overdue(const std::vector<NodePtr>& results) {
  std::vector<bool> overdue(results.size());
  size_t keepers = 0;
  int64_t kept_bytes = 0;
  std::vector<Node*> nodes;
  expression::Walk walk(nodes);
  std::vector<bool> keeps_too_much;  // For each of the nodes.
  for (size_t next = results.size(); next-- > 0;) {
    const bool is_spared = keepers < spared_results || kept_bytes < spared_bytes;
    const int64_t before = kept_bytes;
    walk.extend(*results[next]);
    for (const Node* node : std::span(nodes).subspan(keeps_too_much.size())) {
      bool keeps = node->is_dropped();
      if (keeps) kept_bytes += node->buffer->bytes;
      for (size_t at = 0; at < node->arity; ++at)
        keeps = keeps || keeps_too_much[node->operand(at).node->visit.number];
      keeps_too_much.push_back(keeps && !is_spared);
    }
    if (kept_bytes > before) ++keepers;
    overdue[next] = keeps_too_much[results[next]->visit.number];
  }
  return overdue;
}

}  // namespace

std::vector<NodePtr> SmallResults::take_overdue() {
  // A result that is not held lives on only in its readers, which are noted themselves.
  std::vector<NodePtr> held;
  for (const std::weak_ptr<Node>& weak : results_) {
    NodePtr result = weak.lock();
    if (result && result->is_pending() && result->handles > 0) held.push_back(std::move(result));
  }
  results_.clear();
  const std::vector<bool> is_overdue =
      held.size() > spared_results ? find_overdue(held) : std::vector<bool>(held.size());
  std::vector<NodePtr> overdue;
  for (size_t at = 0; at < held.size(); ++at) {
    if (is_overdue[at]) {
      overdue.push_back(std::move(held[at]));
    } else {
      results_.push_back(held[at]);
    }
  }
  // In proportion to the list, so that sweeps take constant time for each result on average.
  next_sweep_ = results_.size() + 4 + results_.size() / 8;
  return overdue;
}

}  // namespace tilewright::runtime
