// Keeps small pending results, such as a list of losses, from holding on to all their inputs.
#pragma once

#include <memory>
#include <vector>

#include "expression/node.hpp"

namespace tilewright::runtime {

/// The pending results that are much smaller than what they read. Keeps no node alive.
class SmallResults {
 public:
  /// Notes a node that the user is about to hold. Returns whether it is time to `take_overdue`.
  bool note(const expression::NodePtr& node) {
    const bool is_small = node->largest >= min_input && node->is_pending() &&
                          core::count(node->shape) <= node->largest / min_ratio;
    if (!is_small) return false;
    if (!results_.empty() && results_.back().expired()) results_.pop_back();
    results_.push_back(node);
    return results_.size() >= next_sweep_;
  }

  /// The held results to evaluate, oldest first, so that the arrays that the user has dropped can
  /// go. The latest are spared, since they may yet be fused or become part of a statement.
  std::vector<expression::NodePtr> take_overdue();

 private:
  /// In elements. A smaller input takes little more memory than its node.
  static constexpr int64_t min_input = 1024;
  static constexpr int64_t min_ratio = 4;

  std::vector<std::weak_ptr<expression::Node>> results_;  // Oldest first.
  size_t next_sweep_ = 0;
};

}  // namespace tilewright::runtime
