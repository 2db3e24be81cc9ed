// Elements crossing between the library and its caller: copies to and from the host, and sharing.
#include <vector>

#include <fmt/core.h>
#include <tilewright/creation.hpp>
#include <tilewright/error.hpp>

#include "core/element.hpp"
#include "runtime/session.hpp"
#include "runtime/state.hpp"

namespace tilewright {

using runtime::Session;
using runtime::View;

namespace {

int64_t bytes_of(const View& view) { return core::count(view.shape()) * size_of(view.dtype()); }
int64_t first_byte(const View& view) { return view.layout.offset * size_of(view.dtype()); }

void remember_shared(Session& session, const expression::NodePtr& node) {
  auto& nodes = session.site().context.shared_nodes;
  // Sweeping whenever the count reaches a power of two takes constant time on average.
  if (is_power_of_two(std::ssize(nodes)))
    std::erase_if(nodes, [](const auto& item) { return item.second.expired(); });
  nodes[{node->buffer->memory, node->dtype}] = node;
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

// Both copies wait after the lock is released, so that other threads go on meanwhile.

void Array::read(void* destination) const {
  if (size() == 0) return;
  const Event done = [&] {
    Session session(context(), "read");
    View source = session.look(*this);
    session.evaluate(source.node);
    if (!core::is_row_major(source.layout)) source = session.copy(std::move(source));
    return session.site().queue.commands.read(*source.node->buffer, first_byte(source),
                                              bytes_of(source), destination);
  }();
  done.wait();
}

void Array::write(const void* source) const {
  if (size() == 0) return;
  if (!core::is_row_major(detail::Access::view(*this).layout))
    return set(array(source, size(), shape(), dtype(), context()));
  const Event done = [&] {
    Session session(context(), "write");
    const View& target = session.look(*this);
    session.prepare_to_write(target);
    return session.site().queue.commands.write(*target.node->buffer, first_byte(target),
                                               bytes_of(target), source);
  }();
  done.wait();
}

void Array::read_as(DType wanted, void* destination) const {
  const DType own = dtype();
  if (wanted == own) return read(destination);
  // On the host, since the device may lack the wanted dtype.
  std::vector<char> stored(size() * size_of(own));
  read(stored.data());
  auto* next = static_cast<char*>(destination);
  for (size_t at = 0; at < stored.size(); at += size_of(own), next += size_of(wanted)) {
    core::store_element(wanted, core::load_element(own, &stored[at]), next);
  }
}

Scalar Array::item() const {
  if (size() != 1)
    throw ValueError(fmt::format("item: an array of shape {} does not have exactly one element",
                                 to_string(shape())));
  uint64_t bits = 0;
  read(&bits);
  return core::load_element(dtype(), &bits);
}

cl_mem Array::native() const {
  Session session(context(), "native");
  const View& view = session.look(*this);
  session.prepare_to_write(view);
  view.node->buffer->shared = true;
  // So that the caller's commands on the default queue come after all of ours.
  session.site().queue.commands.claim(*view.node->buffer);
  remember_shared(session, view.node);
  return view.node->buffer->memory;
}

Array array(const void* data, std::size_t count, const Shape& shape, DType dtype,
            const Context& context) {
  core::check_shape(shape, dtype);
  if (static_cast<int64_t>(count) != core::count(shape)) {
    throw ValueError(fmt::format("array: {} values do not fill shape {}", count, to_string(shape)));
  }
  Array result = empty(shape, dtype, context);
  result.write(data);
  return result;
}

Array adopt(cl_mem buffer, const Shape& shape, DType dtype, const Context& context,
            const std::optional<Strides>& strides, std::int64_t offset) {
  core::check_shape(shape, dtype);
  const core::Layout layout{shape, strides.value_or(core::row_major(shape).strides), offset};
  Session session(context, "adopt");
  detail::ContextState& state = session.site().context;
  const auto known = state.shared_nodes.find({buffer, dtype});
  expression::NodePtr node = known == state.shared_nodes.end() ? nullptr : known->second.lock();
  if (!node) {
    node = expression::make_node(context, {.dtype = dtype}).node;
    node->buffer = state.pool.adopt(buffer);
    // Other queues then follow what the caller has put on the default one.
    session.site().queue.commands.claim(*node->buffer);
    remember_shared(session, node);
  }
  check_fits(layout, dtype, node->buffer->bytes);
  return session.give({std::move(node), layout});
}

}  // namespace tilewright
