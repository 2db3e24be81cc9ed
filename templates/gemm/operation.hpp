// The operation of the gemm family, and how it meets its templates. Their kernels see these ports,
// and the macros of holes.hpp:
//
//   load_a(ARGUMENTS, batch, row, depth, lanes, pack)       unless the variant reads memory itself
//   load_b(ARGUMENTS, batch, column, depth, lanes, pack)    the same
//   output(ARGUMENTS, batch, row, column, lanes, pack)
#pragma once

#include <optional>

#include "planner/family.hpp"

namespace tilewright::kernels {

/// Both operands have the result's axes, and a last one along which their products are summed.
/// Which axes are rows, columns or batch follows from the strides. Each operand has an axis along
/// which the other does not move.
struct Product {
  /// Nothing leaves it to the queue.
  std::optional<Precision> precision;

  static planner::Use use_of(size_t) { return planner::Use::stored; }
  static bool takes_any_order() { return true; }
  Match match(planner::Draft& draft) const;
  /// A recording gives each step's precision by itself.
  static CoreDescription describe() { return {{{"name", "matmul"}}}; }

  bool operator==(const Product&) const = default;
};

}  // namespace tilewright::kernels
