#include "ops/algorithms/call.hpp"

#include <fmt/core.h>
#include <tilewright/error.hpp>

#include "expression/indexing.hpp"
#include "ops/algorithms/recipe.hpp"

namespace tilewright::algorithms {

namespace {

using detail::Internals;
using detail::VectorState;
using expression::converted;
using expression::Op;
using expression::repeat_first;
using Kind = VectorState::Kind;

int64_t common_length(std::string_view operation, const std::vector<Vector>& vectors) {
  std::optional<int64_t> length;
  for (const Vector& vector : vectors) {
    if (!length) length = vector.size();
    if (!vector.size() || vector.size() == length) continue;
    throw ValueError(fmt::format("{}: the vectors' lengths differ: {} and {}", operation, *length,
                                 *vector.size()));
  }
  if (!length)
    throw ValueError(fmt::format("{}: at least one vector must have a length", operation));
  return *length;
}

Context context_of(const std::vector<Vector>& vectors,
                   const std::vector<std::variant<Vector, Functor>>& others) {
  for (const Vector& vector : vectors) {
    if (const auto& context = Internals::state(vector).context) return *context;
  }
  for (const auto& other : others) {
    if (auto context =
            std::visit([](const auto& it) { return Internals::state(it).context; }, other))
      return *context;
  }
  return default_context();
}

View repeated(const Context& context, const Scalar& value, DType dtype, int64_t length) {
  return repeat_first(expression::constant(context, value, dtype), {length});
}

}  // namespace

Call::Call(std::string_view operation, const std::vector<Vector>& vectors,
           const std::vector<std::variant<Vector, Functor>>& others)
    : operation_(operation),
      length_(common_length(operation, vectors)),
      session_(context_of(vectors, others), operation) {}

View Call::select(View whole, const Selection& selection) const {
  if (!selection.positions) return whole;
  if (!selection.guard) return expression::gather({std::move(whole), *selection.positions});
  return expression::gather(
      {std::move(whole),
       expression::apply(context(), Op::where, *selection.guard, *selection.positions, Scalar(0))});
}

/// Where the selected elements stand in a vector that has none in memory.
View Call::positions_in(const Vector& vector, int64_t length, const Selection& selection) const {
  if (selection.positions && !vector.size()) return *selection.positions;
  return select(expression::positions(context(), vector.size().value_or(length)), selection);
}

View Call::read(const Vector& vector, const Selection& selection) {
  return read(vector, length_, selection);
}

// The selection moves down to the arrays, so that only the selected elements are ever computed.
View Call::read(const Vector& vector, int64_t length, const Selection& selection) {
  const VectorState& state = Internals::state(vector);
  switch (state.kind) {
    case Kind::stored:
      return select(session_.look(state.array), selection);
    case Kind::constant:
      if (!state.size) return repeated(context(), state.value, state.dtype, length);
      return select(repeated(context(), state.value, state.dtype, *state.size), selection);
    case Kind::counter: {
      View steps = positions_in(vector, length, selection);
      if (state.is_reversed)
        steps =
            expression::apply(context(), Op::subtract, Scalar(*state.size - 1), std::move(steps));
      return converted(expression::progression(std::move(steps), state.value, 1, state.dtype),
                       state.dtype);
    }
    case Kind::permuted:
      return read(state.parts[0], length,
                  {read(state.parts[1], length, selection), selection.guard});
    case Kind::transformed:
      return expression::call(close(*state.functor), {read(state.parts[0], length, selection)},
                              state.dtype, selection.guard);
    case Kind::discard:
      break;
  }
  throw ValueError(fmt::format("{}: a discard vector cannot be read", operation_));
}

void Call::write(const Vector& vector, View values, Selection selection) {
  const VectorState& state = Internals::state(vector);
  if (state.kind == Kind::permuted) {
    View indices = read(state.parts[1], selection);
    if (selection.positions && state.size) {
      // Reading the indices reports a position that they lack, but gives their first in its place.
      View is_inside = expression::apply(
          context(), Op::less, converted(*selection.positions, uint64), Scalar(*state.size));
      selection.guard = selection.guard ? expression::apply(context(), Op::logical_and,
                                                            *selection.guard, std::move(is_inside))
                                        : std::move(is_inside);
    }
    return write(state.parts[0], std::move(values),
                 {std::move(indices), std::move(selection.guard)});
  }
  if (state.kind == Kind::discard) {
    // The values are still computed, so that a faulty functor or index does not go unseen.
    const View sink = session_.allocate({1}, state.dtype);
    return session_.scatter(sink, {sink, repeated(context(), 0, int32, length_)}, std::move(values),
                            repeated(context(), false, boolean, length_));
  }
  if (state.kind != Kind::stored) {
    throw ValueError(fmt::format("{}: a {} vector cannot be written to", operation_,
                                 state.kind == Kind::counter    ? "counter"
                                 : state.kind == Kind::constant ? "constant"
                                                                : "transformed"));
  }
  const View& target = session_.look(state.array);
  if (selection.positions) {
    expression::Places places(target, std::move(*selection.positions));
    return session_.scatter(target, std::move(places), std::move(values),
                            std::move(selection.guard));
  }
  if (selection.guard) {
    values = expression::apply(context(), Op::where, std::move(*selection.guard),
                               converted(std::move(values), state.dtype), target);
  }
  session_.write(target, std::move(values));
}

/// Contiguous elements of the type that the body sees. The planner stores those that are not yet.
View Call::capture(const Vector& vector) {
  const DType dtype = expression::working_dtype(vector.dtype());
  if (vector.size() == 0) return session_.allocate({1}, dtype);
  View elements = read(vector, *vector.size(), {});
  const bool is_ready = elements.dtype() == dtype && elements.layout.strides[0] == 1;
  return is_ready ? std::move(elements) : expression::cast(std::move(elements), dtype);
}

expression::Closure Call::close(const Functor& functor) {
  const detail::FunctorState& state = Internals::state(functor);
  expression::Closure closure{state.function};
  for (const auto& each : state.captures) {
    const auto* const number = std::get_if<Scalar>(&each);
    closure.captures.push_back(number != nullptr
                                   ? expression::constant(context(), *number, *number->dtype())
                                   : capture(std::get<Vector>(each)));
  }
  return closure;
}

View Call::apply(const Functor& functor, const std::vector<Vector>& arguments, DType dtype,
                 const Selection& selection) {
  detail::check_arity(functor, arguments.size(), operation_);
  std::vector<View> values;
  values.reserve(arguments.size());
  for (const Vector& argument : arguments) values.push_back(read(argument, selection));
  return expression::call(close(functor), std::move(values), dtype, selection.guard);
}

// Operators commute, and so can take the faster templates.
kernels::Fold Call::fold(const Functor& functor, DType dtype) {
  detail::check_arity(functor, 2, operation_);
  const std::optional<Op> op = Internals::state(functor).op;
  // For floats, C's comparisons treat NaN otherwise than `maximum` and `minimum` do.
  const bool is_extreme = op == Op::maximum || op == Op::minimum;
  if (op == Op::add || op == Op::multiply || (is_extreme && !is_floating(dtype))) return {*op};
  return {.closure = close(functor)};
}

kernels::Order Call::order(const Functor& less) {
  detail::check_arity(less, 2, operation_);
  const std::optional<Op> op = Internals::state(less).op;
  if (op == Op::less || op == Op::greater) return {op == Op::greater};
  return {.closure = close(less)};
}

Array Call::give(View view) {
  // An array needs elements of its own, now or later.
  const DType dtype = view.dtype();
  if (view.node->kind == expression::Kind::scalar) view = expression::cast(std::move(view), dtype);
  return session_.give(std::move(view));
}

Array holds(std::string_view operation, const Functor& functor, const Vector& a, const Vector& b) {
  Call call(operation, {a, b}, {functor});
  return call.give(call.apply(functor, {a, b}, boolean));
}

}  // namespace tilewright::algorithms
