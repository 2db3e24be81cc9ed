// What stands behind functors and virtual vectors. They hold arrays rather than nodes, and nodes
// are built from them at each use, which is what keeps them live.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include <tilewright/algorithms.hpp>

#include "expression/operators.hpp"
#include "expression/user_function.hpp"
#include "support/arithmetic.hpp"

namespace tilewright::detail {

/// The most vectors that one is made of, counting each use. It bounds every recursion over them.
constexpr int64_t max_vector_parts = 256;

struct FunctorState {
  std::shared_ptr<const expression::UserFunction> function;
  /// In the order of the function's captures. The scalars have dtypes.
  std::vector<std::variant<Scalar, Vector>> captures{};
  /// The parts of the captured vectors.
  int64_t weight = 0;
  /// That of an array under them.
  std::optional<Context> context{};
  /// The operator that it spells, if it has the text of a built-in functor with a faster path.
  std::optional<expression::Op> op{};
};

struct VectorState {
  enum class Kind { stored, counter, constant, permuted, transformed, discard };

  Kind kind;
  DType dtype;
  std::optional<int64_t> size;
  /// If it is stored.
  Array array{};
  /// A constant's value, or where a counter starts.
  Scalar value = 0;
  /// Whether a counter runs down to its start.
  bool is_reversed = false;
  /// A permutation's values and indices, or what is transformed.
  std::vector<Vector> parts{};
  std::optional<Functor> functor{};
  /// All its parts, itself included.
  int64_t weight = 1;
  /// That of an array under it.
  std::optional<Context> context{};
};

/// The scalar with a dtype: its own, or that of such a literal in C, but float for a double.
Scalar with_c_type(const Scalar& value);

/// Throws ValueError, naming `operation`, unless the functor has that many parameters.
void check_arity(const Functor& functor, size_t arity, std::string_view operation);

}  // namespace tilewright::detail
