// Building elementwise nodes: promotion, conversion and broadcasting by NumPy 2's rules.
#pragma once

#include <span>
#include <variant>

#include <tilewright/scalar.hpp>

#include "core/dtypes.hpp"
#include "expression/node.hpp"

namespace tilewright::expression {

using Value = std::variant<View, Scalar>;

/// The dtype in which kernels hold and pass values: float32 for the 16-bit floats.
constexpr DType working_dtype(DType dtype) { return core::info_of(dtype).working; }

/// The value, if it is a weak scalar.
const Scalar* weak(const Value& value);
DType dtype_of(const Value& value);
/// Weak scalars count only if they are of a higher kind than all else.
DType common_dtype(std::span<const Value> values);
/// The value in this dtype. Moves from it.
View to_view(const Context& context, Value& value, DType dtype);

/// A number of this dtype. Throws OverflowError if a weak one does not fit an integer dtype.
View constant(const Context& context, const Scalar& value, DType dtype);

/// Its Node::bits.
uint64_t bits_of(const Scalar& value, DType dtype);

/// A uint64 scalar that takes the next key, and takes another at each later run of a statement.
View random_key(const Context& context, std::shared_ptr<std::atomic<uint64_t>> next_key);

/// The int64 vector 0, 1, ..., count - 1.
View positions(const Context& context, int64_t count);

/// `start + step * index` for each index, not yet converted to `dtype`. It is exact if both are
/// whole, be they floats. Fractions are computed in float32, or for float64 and integers in
/// float64.
View progression(View indices, const Scalar& start, const Scalar& step, DType dtype);

/// A new node with the elements converted, even if the dtype is the same.
View cast(View x, DType dtype);
/// `x` itself if it has that dtype.
View converted(View x, DType dtype);

/// Applies an operator. Moves from the values.
View elementwise(const Context& context, Op op, std::span<Value> values);

template <class... Values>
View apply(const Context& context, Op op, Values... values) {
  std::array<Value, sizeof...(Values)> list{Value(std::move(values))...};
  return elementwise(context, op, list);
}

}  // namespace tilewright::expression
