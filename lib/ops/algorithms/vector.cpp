// Making virtual vectors.
#include <fmt/core.h>
#include <tilewright/error.hpp>

#include "ops/algorithms/call.hpp"
#include "ops/algorithms/recipe.hpp"

namespace tilewright {

using detail::Internals;
using detail::VectorState;
using Kind = VectorState::Kind;

namespace {

/// Fills in what follows from the parts, and checks the limits.
Vector finish(VectorState state, std::string_view operation) {
  if (state.size) core::check_shape({*state.size}, state.dtype);
  state.weight = 1;
  const auto include = [&](const auto& part) {
    state.weight += part.weight;
    if (!state.context) state.context = part.context;
  };
  for (const Vector& part : state.parts) include(Internals::state(part));
  if (state.functor) include(Internals::state(*state.functor));
  if (state.weight > detail::max_vector_parts) {
    throw ValueError(fmt::format("{}: a virtual vector can be made of at most {} vectors",
                                 operation, detail::max_vector_parts));
  }
  return Internals::make<Vector>(std::make_shared<const VectorState>(std::move(state)));
}

Vector generated(Kind kind, const Scalar& value, std::optional<int64_t> size,
                 std::string_view operation) {
  const DType dtype = *detail::with_c_type(value).dtype();
  return finish({.kind = kind, .dtype = dtype, .size = size, .value = value}, operation);
}

}  // namespace

Vector::Vector(const Array& array) {
  if (array.ndim() != 1) {
    throw ValueError(fmt::format("an array of shape {} is not a vector: it must have one dimension",
                                 to_string(array.shape())));
  }
  state_ = std::make_shared<const VectorState>(VectorState{.kind = Kind::stored,
                                                           .dtype = array.dtype(),
                                                           .size = array.size(),
                                                           .array = array,
                                                           .context = array.context()});
}

DType Vector::dtype() const { return state_->dtype; }
std::optional<std::int64_t> Vector::size() const { return state_->size; }

Array Vector::array(std::optional<std::int64_t> size, const std::optional<Context>& context) const {
  if (!size && !this->size())
    throw ValueError("a vector that matches any length must be given one to become an array");
  const Vector wanted =
      finish({.kind = Kind::discard, .dtype = dtype(), .size = size, .context = context}, "vector");
  algorithms::Call call("vector", {*this, wanted});
  return call.give(call.read(*this));
}

Vector counter(Scalar start, std::optional<std::int64_t> size) {
  return generated(Kind::counter, start, size, "counter");
}

Vector constant(Scalar value, std::optional<std::int64_t> size) {
  return generated(Kind::constant, value, size, "constant");
}

// Reversal moves down to the arrays, where it is a stride.
Vector reversed(const Vector& vector) {
  VectorState state = Internals::state(vector);
  if (state.kind == Kind::stored) return state.array[Slice{{}, {}, -1}];
  if (state.kind == Kind::counter && !state.size)
    throw ValueError("reversed: a counter with no length has no end to start from");
  state.is_reversed = !state.is_reversed;
  if (!state.parts.empty()) state.parts.back() = reversed(state.parts.back());
  return finish(std::move(state), "reversed");
}

Vector permuted(const Vector& values, const Vector& indices) {
  if (!is_integer(indices.dtype()))
    throw TypeError(fmt::format("indices must be integers, not {}", name_of(indices.dtype())));
  return finish({.kind = Kind::permuted,
                 .dtype = values.dtype(),
                 .size = indices.size(),
                 .parts = {values, indices}},
                "permuted");
}

Vector transformed(const Vector& vector, DType dtype, const Functor& op) {
  detail::check_arity(op, 1, "transformed");
  return finish({.kind = Kind::transformed,
                 .dtype = dtype,
                 .size = vector.size(),
                 .parts = {vector},
                 .functor = op},
                "transformed");
}

Vector discard(DType dtype, std::optional<std::int64_t> size) {
  return finish({.kind = Kind::discard, .dtype = dtype, .size = size}, "discard");
}

}  // namespace tilewright
