#include "expression/joining.hpp"

#include <algorithm>

#include "expression/elementwise.hpp"

namespace tilewright::expression {
namespace {

/// A choice has an argument for each option's offset, and unless they are all in one buffer, for
/// each option's buffer. This many fit the smallest limit that OpenCL allows.
constexpr size_t max_choice_arguments = 64;
/// Fewer parts are copied as quickly one by one, with no choosing.
constexpr size_t min_choices = 3;
/// Well within Operation::arity.
constexpr size_t max_pieces = 128;

/// Pending work is better fused into a launch of its own, unless it is needed for several parts.
bool can_follow(const View& a, const View& b) {
  const bool are_stored = a.node->kind == Kind::data && b.node->kind == Kind::data;
  return (are_stored || (a.node == b.node && a.node->is_pending())) && a.dtype() == b.dtype() &&
         a.shape() == b.shape() && a.layout.strides == b.layout.strides;
}

/// How many of the first parts to take together.
size_t count_alike(std::span<const View> parts) {
  if (parts[0].shape().size() == max_rank) return 1;
  size_t count = 1;
  for (bool share_node = true; count < parts.size(); ++count) {
    share_node = share_node && parts[count].node == parts[0].node;
    if ((share_node ? 1 : 2) * (count + 1) > max_choice_arguments ||
        !can_follow(parts[count - 1], parts[count]))
      break;
  }
  return count < min_choices ? 1 : count;
}

/// With a further axis before `axis`.
Layout with_axis(Layout layout, size_t axis, int64_t extent, int64_t stride) {
  for (auto [dims, value] :
       {std::pair(&layout.shape, extent), std::pair(&layout.strides, stride)}) {
    dims->push_back(value);
    std::rotate(dims->begin() + axis, dims->end() - 1, dims->end());
  }
  return layout;
}

/// The parts side by side along a further axis before `axis`.
View choose_part(std::span<View> parts, size_t axis) {
  const Context context = parts[0].node->context;
  const auto count = std::ssize(parts);
  const DType dtype = parts[0].dtype();
  std::vector<View> operands{repeat_first(positions(context, count), parts[0].shape())};
  operands[0].layout = with_axis(operands[0].layout, axis, count, 1);
  for (View& part : parts)
    operands.emplace_back(std::move(part.node), with_axis(part.layout, axis, count, 0));
  // The number of options reaches the source. With few such numbers, a list that grows seldom
  // compiles anything.
  const size_t options = count <= 8 ? 8 : count <= 32 ? 32 : 64;
  operands.resize(1 + options, View(operands.back()));
  return make_node(context, {.kind = Kind::choice, .dtype = dtype, .shape = operands[0].shape()},
                   operands);
}

/// All of a new node, seen in the shape that the parts have together.
View make_piece(std::span<View> parts, size_t axis, DType dtype) {
  Shape shape = parts[0].shape();
  shape[axis] *= std::ssize(parts);
  View piece = cast(parts.size() > 1 ? choose_part(parts, axis) : std::move(parts[0]), dtype);
  piece.layout = core::row_major(shape);
  return piece;
}

View join(std::span<View> pieces, size_t axis) {
  const Context context = pieces[0].node->context;
  Operation operation{.kind = Kind::concatenation,
                      .dtype = pieces[0].dtype(),
                      .axis = static_cast<std::uint8_t>(axis),
                      .shape = pieces[0].shape()};
  for (const View& piece : pieces.subspan(1)) operation.shape[axis] += piece.shape()[axis];
  return make_node(context, operation, pieces);
}

}  // namespace

View concatenate(std::vector<View> parts, size_t axis, DType dtype) {
  std::erase_if(parts, [&](const View& part) { return part.shape()[axis] == 0; });
  const bool is_stack = parts[0].shape()[axis] == 1;
  std::vector<View> pieces;
  for (std::span rest(parts); !rest.empty();) {
    const size_t count = count_alike(rest);
    pieces.push_back(make_piece(rest.first(count), axis, dtype));
    rest = rest.subspan(count);
  }
  // Such a piece has the result's axes, and so fuses into whatever reads it.
  if (pieces.size() == 1 && (is_stack || parts.size() == 1)) return std::move(pieces[0]);
  while (pieces.size() > max_pieces) {
    std::vector<View> longer;
    for (size_t at = 0; at < pieces.size(); at += max_pieces) {
      const std::span some(&pieces[at], std::min(max_pieces, pieces.size() - at));
      longer.push_back(cast(join(some, axis), dtype));
    }
    pieces = std::move(longer);
  }
  return join(pieces, axis);
}

}  // namespace tilewright::expression
