/// Thrust's algorithms, with functors written in C and vectors that take no memory.
/// They are built from the same expression graph as all else, and fuse with it.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include <tilewright/array.hpp>

namespace tilewright {

namespace detail {
struct FunctorState;
struct VectorState;
}  // namespace detail

/// An array of one dimension, or a virtual vector. It is a live view: each use reads the arrays
/// under it afresh.
class Vector {
 public:
  /// Throws ValueError unless the array has one dimension.
  Vector(const Array& array);

  DType dtype() const;
  /// Nothing if it matches any length.
  std::optional<std::int64_t> size() const;

  /// The elements as they are now, as a pending expression. `size` is for a vector that has none,
  /// and `context`, in place of the default one, for a vector with no array under it.
  Array array(std::optional<std::int64_t> size = std::nullopt,
              const std::optional<Context>& context = std::nullopt) const;
  operator Array() const { return array(); }
  operator Operand() const { return array(); }

 private:
  friend detail::Internals;
  explicit Vector(std::shared_ptr<const detail::VectorState> state) : state_(std::move(state)) {}

  std::shared_ptr<const detail::VectorState> state_;
};

/// A function whose body is C, with CUDA's spellings (`sqrtf`, `int32_t`) allowed.
///
/// Parameters take their operands' types. The result takes the destination's, or `init`'s in a
/// reduction; for a predicate, nonzero is true. A body that does not compile throws ValueError at
/// its first use, with the compiler's messages.
class Functor {
 public:
  /// The body sees a number as a variable, and a vector as a pointer to constant elements. A number
  /// with no dtype is a float, or an int if it fits one.
  using Captures = std::map<std::string, std::variant<Scalar, Vector>>;
  static constexpr std::size_t max_captures = 16;
  static constexpr std::size_t max_body_bytes = 1 << 16;

  /// Throws ValueError for a name that is repeated or is no identifier, or past the limits above.
  Functor(const Captures& captures, const std::vector<std::string>& parameters,
          const std::string& body);

 private:
  friend detail::Internals;

  std::shared_ptr<const detail::FunctorState> state_;
};

/// The built-in functors, with C's arithmetic.
namespace functors {
Functor identity();
Functor negate();
Functor plus();
Functor minus();
Functor multiplies();
Functor divides();
Functor modulus();
Functor maximum();
Functor minimum();
Functor equal_to();
Functor not_equal_to();
Functor greater();
Functor less();
Functor greater_equal();
Functor less_equal();
}  // namespace functors

/// The dtype of a C type such as "int32_t", "unsigned int" or "float". Throws TypeError.
DType parse_c_type(std::string_view name);

// Virtual vectors. One with no size matches any length.

/// `start`, `start + 1`, ...
Vector counter(Scalar start, std::optional<std::int64_t> size = std::nullopt);
Vector constant(Scalar value, std::optional<std::int64_t> size = std::nullopt);
/// Can be written to if `vector` can.
Vector reversed(const Vector& vector);
/// `values[indices[i]]`. Can be written to if `values` can; of writes to one place, any one wins.
/// An index out of range touches no memory outside `values`, and makes the next read-back or
/// `synchronize` throw IndexError.
Vector permuted(const Vector& values, const Vector& indices);
/// `op(vector[i])`, as `dtype`.
Vector transformed(const Vector& vector, DType dtype, const Functor& op);
/// Forgets what is written to it.
Vector discard(DType dtype, std::optional<std::int64_t> size = std::nullopt);

// Algorithms. Lengths that differ throw ValueError. Inputs may overlap the output.

/// `out[i] = start + i * step`.
void sequence(const Vector& out, Scalar start = 0, Scalar step = 1);
void fill(const Vector& out, Scalar value);
void copy(const Vector& in, const Vector& out);
/// `out[i] = op(i)`.
void tabulate(const Vector& out, const Functor& op);
void transform(const Vector& in, const Vector& out, const Functor& op);
void transform_binary(const Vector& in1, const Vector& in2, const Vector& out, const Functor& op);

// These call `op`, and write, only where `predicate` holds for the input or for the stencil.
void transform_if(const Vector& in, const Vector& out, const Functor& op, const Functor& predicate);
void transform_if_stencil(const Vector& in, const Vector& stencil, const Vector& out,
                          const Functor& op, const Functor& predicate);
void transform_binary_if_stencil(const Vector& in1, const Vector& in2, const Vector& stencil,
                                 const Vector& out, const Functor& op, const Functor& predicate);

/// `out[i] = in[map[i]]`.
void gather(const Vector& map, const Vector& in, const Vector& out);
/// `out[map[i]] = in[i]`.
void scatter(const Vector& in, const Vector& map, const Vector& out);
/// Copies the elements for which `predicate` holds to the start of `out`, in order, and returns
/// their count. Throws ValueError, with nothing written, if `out` is too short for them.
std::int64_t copy_if(const Vector& in, const Vector& out, const Functor& predicate);

// Reductions wait for their result, which has the dtype of `init`. An `init` with no dtype takes
// the input's, unless it is a float beside integers. Here and in scans, a binary functor need only
// be associative: the order of its operands is kept.

/// By default `init` is 0.
Scalar reduce(const Vector& in, std::optional<Scalar> init = std::nullopt,
              const Functor& op = functors::plus());
Scalar transform_reduce(const Vector& in, const Functor& unary, Scalar init, const Functor& binary);
Scalar inner_product(const Vector& in1, const Vector& in2, Scalar init);
std::int64_t count_if(const Vector& in, const Functor& predicate);

// Scans accumulate in the dtype of `out`.

/// `out[i] = in[0] op ... op in[i]`.
void inclusive_scan(const Vector& in, const Vector& out, const Functor& op = functors::plus());
/// `out[i] = init op in[0] op ... op in[i - 1]`. By default `init` is 0.
void exclusive_scan(const Vector& in, const Vector& out, std::optional<Scalar> init = std::nullopt,
                    const Functor& op = functors::plus());
void transform_inclusive_scan(const Vector& in, const Vector& out, const Functor& unary,
                              const Functor& binary);
/// `init` is not transformed.
void transform_exclusive_scan(const Vector& in, const Vector& out, const Functor& unary,
                              Scalar init, const Functor& binary);

// Runs of neighbours for which `equal` holds are segments. Each is scanned or reduced by itself.

void inclusive_scan_by_key(const Vector& keys, const Vector& in, const Vector& out,
                           const Functor& equal = functors::equal_to(),
                           const Functor& op = functors::plus());
void exclusive_scan_by_key(const Vector& keys, const Vector& in, const Vector& out,
                           std::optional<Scalar> init = std::nullopt,
                           const Functor& equal = functors::equal_to(),
                           const Functor& op = functors::plus());
/// Writes each segment's first key and its total to the start of the outputs, and returns their
/// count. Throws ValueError, with nothing written, if an output is too short.
std::int64_t reduce_by_key(const Vector& keys, const Vector& in, const Vector& keys_out,
                           const Vector& out, const Functor& equal = functors::equal_to(),
                           const Functor& op = functors::plus());
/// Moves the first element of each segment to the start of the vector, and returns their count.
std::int64_t unique(const Vector& vector, const Functor& equal = functors::equal_to());
/// The same for the elements for which `predicate` does not hold.
std::int64_t remove_if(const Vector& vector, const Functor& predicate);

// `less(a, b)` says whether `a` goes before `b`. In sorting and searching, `functors::less()` and
// `greater()` take NaN for the greatest number. A functor of your own must be a strict order, which
// a plain `a < b` is not among NaN. If it is not, a sort may lose some elements and repeat others.

/// In place. Equal elements keep their order.
void stable_sort(const Vector& vector, const Functor& less = functors::less());
/// The values move with their keys.
void stable_sort_by_key(const Vector& keys, const Vector& values,
                        const Functor& less = functors::less());
/// `out[i]` is the first index of a sorted vector at which `values[i]` could be put; and the last.
void lower_bound(const Vector& sorted, const Vector& values, const Vector& out,
                 const Functor& less = functors::less());
void upper_bound(const Vector& sorted, const Vector& values, const Vector& out,
                 const Functor& less = functors::less());
/// The index of the first least, or greatest, element. Throws ValueError if there is none.
std::int64_t min_element(const Vector& vector, const Functor& less = functors::less());
std::int64_t max_element(const Vector& vector, const Functor& less = functors::less());

}  // namespace tilewright
