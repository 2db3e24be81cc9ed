// Deciding which vertices share a kernel.
#pragma once

#include <optional>
#include <vector>

#include "expression/graph.hpp"

namespace tilewright::planner {

/// A vertex that is computed inside a kernel.
struct Member {
  static constexpr int after_core = -1;

  int vertex;
  /// The operand of the kernel's core that it feeds, unless it works on the result.
  int feeds;
  /// The gather whose values it is part of, or -1.
  int gathered_by;
  /// The layouts of its operands over its port's axes, or over that gather's vector. A gather's own
  /// values are laid over its vector, if it has just one.
  std::vector<core::Layout> operands;
};

/// The vertices that make one stored array: elementwise work around at most one core.
struct Region {
  /// The axes of that array which are not unit axes.
  Dims result_axes;
  /// Readers before their operands; the first is stored.
  std::vector<Member> members;
  /// Where it is stored, if not in a buffer of its own.
  std::optional<expression::Edge> destination;

  int root() const { return members.front().vertex; }
};

/// The regions of one kernel. There are several only if its core has several results that are
/// wanted, and the work before the core is then in the last.
using FusedKernel = std::vector<Region>;

/// The most vertices in one kernel. Past this, compile time grows faster than fusion pays.
constexpr size_t max_members = 96;

/// The bytes of arguments that a kernel's operands may take.
int64_t operand_budget(int64_t max_argument_bytes);

/// Kernels in the order in which they can run. Whatever is needed in two ports, or in two
/// arrangements, is stored. But a vertex that is quickly made from much less memory than its own,
/// such as the differences of all pairs, is computed in each of a few kernels that read it.
std::vector<FusedKernel> fuse(const expression::Graph& graph, int64_t max_argument_bytes);

}  // namespace tilewright::planner
