// Copies to and from the host.
#include <vector>

#include <fmt/core.h>
#include <tilewright/creation.hpp>
#include <tilewright/error.hpp>

#include "core/element.hpp"
#include "runtime/faults.hpp"
#include "runtime/session.hpp"
#include "runtime/state.hpp"
#include "support/log.hpp"

namespace tilewright {

using runtime::Session;
using runtime::View;

namespace {

int64_t bytes_of(const View& view) { return core::count(view.shape()) * size_of(view.dtype()); }
int64_t first_byte(const View& view) { return view.layout.offset * size_of(view.dtype()); }

}  // namespace

// Both copies wait after the lock is released, so that other threads go on meanwhile.

void Array::read(void* destination) const {
  if (size() == 0) return;
  const Event done = [&] {
    Session session(context(), "read");
    View source = session.look(*this);
    session.evaluate(source.node);
    if (!core::is_row_major(source.layout)) source = session.copy(std::move(source));
    ++session.site().context.copies_to_host;
    session.site().context.bytes_to_host += bytes_of(source);
    if (support::logging()) {
      support::log(fmt::format("copy to the host: {} {}, {} bytes", name_of(source.dtype()),
                               to_string(source.shape()), bytes_of(source)));
    }
    return session.site().context.pool.with_room([&] {
      return session.site().queue.commands.read(*source.node->buffer, first_byte(source),
                                                bytes_of(source), destination);
    });
  }();
  done.wait();
  runtime::report_faults(context());
}

void Array::write(const void* source) const {
  if (size() == 0) return;
  if (!core::is_row_major(detail::Internals::view(*this).layout))
    return set(array(source, size(), shape(), dtype(), context()));
  const Event done = [&] {
    Session session(context(), "write");
    const View& target = session.look(*this);
    session.prepare_to_write(target);
    return session.site().context.pool.with_room([&] {
      return session.site().queue.commands.write(*target.node->buffer, first_byte(target),
                                                 bytes_of(target), source);
    });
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

}  // namespace tilewright
