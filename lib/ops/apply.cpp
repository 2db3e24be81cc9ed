#include "ops/apply.hpp"

#include <fmt/core.h>
#include <tilewright/error.hpp>

#include "expression/channels_last.hpp"
#include "runtime/session.hpp"

namespace tilewright::runtime {
namespace {

using expression::Op;

Context context_of(std::initializer_list<Operand*> operands) {
  for (Operand* operand : operands) {
    if (const auto* array = std::get_if<Array>(&Internals::value(*operand)))
      return array->context();
  }
  return default_context();
}

/// As `expression::elementwise`, but the result of images keeps their channels last.
View apply_in_order(const Context& context, Op op, std::span<Value> values) {
  const auto view = [&](size_t at) {
    return at < values.size() ? std::get_if<View>(&values[at]) : nullptr;
  };
  return expression::in_channel_order({view(0), view(1), view(2)},
                                      [&] { return expression::elementwise(context, op, values); });
}

template <class... Operands>
Array apply_to(Op op, Operands&... operands) {
  Session session(context_of({&operands...}), expression::operator_of(op).name);
  std::array values{session.take(operands)...};
  return session.give(apply_in_order(session.context(), op, values));
}

int kind_of(DType dtype) {
  return is_floating(dtype) ? 3 : is_signed_integer(dtype) ? 2 : is_integer(dtype) ? 1 : 0;
}

}  // namespace

Array apply(Op op, Array& x) {
  Operand operand(std::move(x));
  return apply_to(op, operand);
}
Array apply(Op op, Operand& x) { return apply_to(op, x); }
Array apply(Op op, Operand& a, Operand& b) { return apply_to(op, a, b); }
Array apply(Op op, Operand& a, Operand& b, Operand& c) { return apply_to(op, a, b, c); }

void update(Op op, const Array& target, Operand& value) {
  const std::string_view name = expression::operator_of(op).name;
  Session session(target.context(), name);
  const View& written = session.look(target);
  std::array<Value, 2> values{written, session.take(value)};
  View result = apply_in_order(session.context(), op, values);
  if (result.shape() != written.shape()) {
    throw ValueError(
        fmt::format("{} in place: a result of shape {} does not fit a target of shape {}", name,
                    to_string(result.shape()), to_string(written.shape())));
  }
  if (kind_of(result.dtype()) > kind_of(written.dtype())) {
    throw TypeError(fmt::format("{} in place: a result of {} cannot be stored in {}", name,
                                name_of(result.dtype()), name_of(written.dtype())));
  }
  session.write(written, std::move(result));
}

}  // namespace tilewright::runtime
