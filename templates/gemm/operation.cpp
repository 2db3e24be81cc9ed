#include "templates/gemm/operation.hpp"

#include "templates/gemm/gemm.hpp"
#include "templates/gemm/holes.hpp"

namespace tilewright::kernels {
namespace {

using core::Layout;

/// The longest of a factor's result axes, other than `taken`, along which it does not move.
int64_t longest_still_axis(const Layout& factor, int64_t taken) {
  int64_t longest = -1;
  for (int64_t axis = 0; axis + 1 < std::ssize(factor.shape); ++axis) {
    if (axis == taken || factor.strides[axis] != 0) continue;
    if (longest < 0 || factor.shape[axis] > factor.shape[longest]) longest = axis;
  }
  return longest;
}

/// Whether a factor's neighbours in memory lie along K rather than along its own axis.
bool is_along_depth(const Layout& factor, int64_t own_axis, bool if_equal) {
  const int64_t own = std::abs(factor.strides[own_axis]);
  const int64_t depth = std::abs(factor.strides.back());
  return own == depth ? if_equal : own == 0 || (depth != 0 && depth < own);
}

}  // namespace

Match Product::match(planner::Draft& draft) const {
  draft.follow_target();
  planner::DraftPort& a = draft.inputs[0];
  planner::DraftPort& b = draft.inputs[1];
  planner::DraftPort& c = draft.outputs[0];
  const auto layout_of = [&](const planner::DraftPort& port) {
    return draft.layouts[port.accesses[0]];
  };
  int64_t rows = longest_still_axis(layout_of(b), -1);
  int64_t columns = longest_still_axis(layout_of(a), rows);
  // A column-major result is the row-major product of the factors in the other order.
  if (rows > columns) {
    std::swap(rows, columns);
    std::swap(a, b);
  }
  const auto summed = std::ssize(c.shape);
  Dims batches;
  for (int64_t axis = 0; axis < summed; ++axis) {
    if (axis != rows && axis != columns) batches.push_back(axis);
  }

  // A factor does not move along the other's axis, so its port has no use for that.
  a.shape[columns] = b.shape[rows] = 1;
  a.name = "load_a";
  b.name = "load_b";
  c.name = "output";
  ProductSizes sizes;
  sizes.batch = draft.add_loop("batch", {{a, batches}, {b, batches}, {c, batches}});
  sizes.m = draft.add_loop("row", {{a, {rows}}, {c, {rows}}});
  sizes.n = draft.add_loop("column", {{b, {columns}}, {c, {columns}}});
  sizes.k = draft.add_loop("depth", {{a, {summed}}, {b, {summed}}});

  const AlongDepth along_depth{is_along_depth(layout_of(a), rows, true),
                               is_along_depth(layout_of(b), columns, false)};
  return {gemm_name(along_depth),
          {sizes.named(), a.dtype, static_cast<int64_t>(size_of(c.dtype)),
           a.dtype == float32 ? precision.value_or(draft.precision) : Precision::ieee},
          [=](codegen::Generator& code) { return product_holes(code, along_depth); }};
}

}  // namespace tilewright::kernels
