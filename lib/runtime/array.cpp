#include <tilewright/array.hpp>
#include <tilewright/error.hpp>

#include "core/views.hpp"
#include "expression/channels_last.hpp"
#include "runtime/session.hpp"

namespace tilewright {

using detail::Internals;
using runtime::Session;
using runtime::View;

void Internals::refuse_null() {
  throw ValueError("the array is a handle to nothing: it was never set, or was moved from");
}

const Shape& Array::shape() const { return Internals::view(*this).layout.shape; }
const Strides& Array::strides() const { return Internals::view(*this).layout.strides; }
std::int64_t Array::offset() const { return Internals::view(*this).layout.offset; }
DType Array::dtype() const { return Internals::view(*this).dtype(); }
std::int64_t Array::size() const { return core::count(shape()); }
const Context& Array::context() const { return Internals::view(*this).node->context; }

bool Array::is_pending() const {
  const Session session(context(), "is_pending");
  return session.look(*this).node->is_pending();
}

Array Array::view(const std::vector<Index>& indices) const {
  return runtime::with_layout(*this, core::index(Internals::view(*this).layout, indices));
}

Array Array::reshape(const Shape& shape) const {
  const Shape resolved = core::resolve_reshape(this->shape(), shape);
  if (const auto layout = core::reshape(Internals::view(*this).layout, resolved))
    return runtime::with_layout(*this, *layout);
  const auto in_row_major = [&](Session&, View x) {
    return expression::cast(std::move(x), dtype());
  };
  Array source = *this;
  return runtime::transform(source, "reshape", in_row_major).reshape(resolved);
}

Array Array::astype(DType dtype) const& { return Array(*this).astype(dtype); }

Array Array::astype(DType dtype) && {
  return runtime::transform(*this, "astype", [&](Session&, View x) {
    return expression::in_channel_order({&x},
                                        [&] { return expression::cast(std::move(x), dtype); });
  });
}

Array Array::copy() const {
  Session session(context(), "copy");
  return session.give(session.copy(session.look(*this)));
}

void Array::set(Operand value) const {
  Session session(context(), "assignment");
  session.write(session.look(*this), session.take(value));
}

// NOLINTNEXTLINE(misc-unconventional-assign-operator)
void Array::operator=(Operand value) && { set(std::move(value)); }

}  // namespace tilewright
