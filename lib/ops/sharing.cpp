// Buffers that the library shares with its caller.
#include <utility>

#include <fmt/core.h>
#include <tilewright/creation.hpp>
#include <tilewright/error.hpp>

#include "runtime/session.hpp"
#include "runtime/state.hpp"

namespace tilewright {

using runtime::Session;
using runtime::View;

namespace {

/// The node that shows this buffer as this dtype, which is made if there is none.
expression::NodePtr node_for(Session& session, cl_mem memory, DType dtype) {
  const auto [context, queue] = session.site();
  driver::OwnedBuffer buffer = context.pool.adopt(memory);
  if (expression::NodePtr known = context.shared_nodes.find(*buffer, dtype)) return known;
  expression::NodePtr node = expression::make_node(session.context(), {.dtype = dtype}).node;
  node->largest = buffer->bytes / static_cast<int64_t>(size_of(dtype));
  node->buffer = std::move(buffer);
  context.shared_nodes.add(node);
  // Other queues then follow what the caller has put on the default one, and what went to aliases.
  queue.commands.claim(*node->buffer);
  if (node->buffer->is_aliased) session.follow_aliases_of(*node);
  return node;
}

void check_fits(const core::Layout& layout, DType dtype, int64_t bytes) {
  if (layout.strides.size() != layout.shape.size()) {
    throw ValueError(fmt::format("adopt: strides {} do not match shape {}",
                                 to_string(layout.strides), to_string(layout.shape)));
  }
  if (core::count(layout.shape) == 0) return;
  // In floating point, where no stride can overflow.
  long double first = layout.offset;
  long double last = layout.offset;
  for (size_t axis = 0; axis < layout.shape.size(); ++axis) {
    (layout.strides[axis] < 0 ? first : last) +=
        static_cast<long double>(layout.shape[axis] - 1) * layout.strides[axis];
  }
  if (first < 0 || (last + 1) * size_of(dtype) > bytes) {
    throw ValueError(fmt::format(
        "adopt: {} of shape {}, strides {} and offset {} does not fit a buffer of {} bytes",
        name_of(dtype), to_string(layout.shape), to_string(layout.strides), layout.offset, bytes));
  }
}

}  // namespace

cl_mem Array::native() const {
  Session session(context(), "native");
  const View& view = session.look(*this);
  session.prepare_to_write(view);
  if (!std::exchange(view.node->buffer->shared, true))
    session.site().context.shared_nodes.add(view.node);
  // So that the caller's commands on the default queue come after all of ours.
  session.site().queue.commands.claim(*view.node->buffer);
  return view.node->buffer->memory;
}

Array adopt(cl_mem buffer, const Shape& shape, DType dtype, const Context& context,
            const std::optional<Strides>& strides, std::int64_t offset) {
  core::check_shape(shape, dtype);
  const core::Layout layout{shape, strides ? *strides : core::row_major(shape).strides, offset};
  Session session(context, "adopt");
  expression::NodePtr node = node_for(session, buffer, dtype);
  check_fits(layout, dtype, node->buffer->bytes);
  return session.give({std::move(node), layout});
}

}  // namespace tilewright
