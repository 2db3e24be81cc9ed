// The operation of the scan family, and how it meets its template. Beyond the ports of
// common/grid_ports.hpp, its kernels see:
//
//   FOLD(a, b)       the operator, which needs PARAMETERS
//   FIRST_RESULT     if the scan is exclusive, its start
//   TOTALS_ONLY      whether just the end of each row is wanted
//
// In a scan of segments, a value_t is a vector of two: a sum, and whether a segment starts in it.
#pragma once

#include "planner/family.hpp"

namespace tilewright::kernels {

/// Combines the elements of the first operand in order, along an axis. After that operand come the
/// heads of the segments, if it has any, then the function's captures, and then the first result of
/// an exclusive scan.
struct Scan {
  enum Results { inclusive, exclusive, last };

  Results results = inclusive;
  size_t axis = 0;
  /// The operator, unless there is a function.
  expression::Op fold = expression::Op::add;
  expression::SharedFunction function{};
  /// Whether it starts afresh wherever the second operand holds. It is then inclusive.
  bool has_segments = false;

  planner::Use use_of(size_t operand) const {
    return operand < (has_segments ? 2 : 1) ? planner::Use::loaded : planner::Use::uniform;
  }
  bool works_in_place(size_t operand) const { return operand == 0 && results != last; }
  Match match(planner::Draft& draft) const;
  CoreDescription describe() const;
  /// For Template::make_core.
  static std::shared_ptr<const expression::Core> described_as(const CoreDescription& description);

  bool operator==(const Scan&) const = default;
};

/// Whether only each row's last result is wanted.
inline bool totals_only(const Problem& problem) { return problem.trait("totals_only") != 0; }
/// Whether neighbours in memory belong to different rows.
inline bool is_across(const Problem& problem) { return problem.trait("is_across") != 0; }

}  // namespace tilewright::kernels
