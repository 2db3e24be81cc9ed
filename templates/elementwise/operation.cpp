#include "templates/elementwise/operation.hpp"

#include <algorithm>

#include "templates/common/grid_ports.hpp"

namespace tilewright::kernels {
namespace {

/// The widest that is in memory, and of those, the target's.
DType widest_dtype(const planner::Draft& draft) {
  DType widest = draft.accesses[draft.outputs[0].target()].dtype;
  for (const codegen::Access& access : draft.accesses) {
    if (access.buffer() != codegen::Start::positions && size_of(access.dtype) > size_of(widest))
      widest = access.dtype;
  }
  return widest;
}

/// Whether a layout moves less along some other axis than along its last.
bool lies_across(const core::Layout& layout) {
  return std::ranges::any_of(layout.strides, [&](int64_t stride) {
    return stride != 0 && std::abs(stride) < std::abs(layout.strides.back());
  });
}

const char* pattern_of(const planner::Draft& draft, const Sizes& sizes) {
  for (size_t at = 0; at < draft.accesses.size(); ++at) {
    if (draft.accesses[at].buffer() != codegen::Start::positions && lies_across(draft.layouts[at]))
      return transposed_pattern;
  }
  return is_narrow(sizes) ? narrow_name : stream_pattern;
}

/// Passes its input on, so that all the work is in the ports.
struct Elementwise {
  static bool works_in_place(size_t) { return true; }

  static Match match(planner::Draft& draft) {
    draft.follow_target();
    const size_t rank = draft.outputs[0].shape.size();
    const bool has_rows = rank > 1;
    const size_t outer = has_rows ? rank - 1 : 0;
    const GridAxes axes{planner::axis_range(0, outer), planner::axis_range(outer, rank)};
    Problem problem =
        grid_problem(draft, lay_grid(draft, axes, axes), has_rows, widest_dtype(draft));
    if (has_rows) problem.pattern = pattern_of(draft, problem.sizes);
    return {has_rows ? "elementwise_2d" : "elementwise_1d", std::move(problem), grid_types};
  }

  bool operator==(const Elementwise&) const = default;
};

}  // namespace

const planner::Matcher& elementwise_matcher() {
  // Never destroyed: a static object may compute while the process exits.
  static const auto& matcher = *new planner::MatcherOf(Elementwise{});
  return matcher;
}

}  // namespace tilewright::kernels
