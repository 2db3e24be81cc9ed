/// The array type.
#pragma once

#include <cstdint>
#include <iosfwd>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include <tilewright/context.hpp>
#include <tilewright/dtype.hpp>
#include <tilewright/scalar.hpp>
#include <tilewright/shape.hpp>

namespace tilewright {

namespace detail {
class Handle;
}

class Operand;

/// A shared handle to a strided array on a device, or to a pending expression that will give one.
///
/// An expression is evaluated when its value is needed, yet always means the values that its
/// operands had when it was built. Functions take arrays by value, which is how they tell a
/// temporary, free to be fused away, from an expression that the caller still holds.
class Array {
 public:
  /// A handle to nothing. Any use but assignment throws ValueError.
  Array() = default;
  Array(const Array&) = default;
  Array(Array&&) noexcept = default;
  ~Array() = default;
  /// Rebinds the handle; no element is written.
  Array& operator=(const Array&) & = default;
  Array& operator=(Array&&) & noexcept = default;
  /// `a[0] = x` writes, as `a[0].set(x)` does.
  void operator=(Operand value) &&;  // NOLINT(misc-unconventional-assign-operator)

  const Shape& shape() const;
  /// In elements.
  const Strides& strides() const;
  /// Where the first element stands in the buffer, in elements.
  std::int64_t offset() const;
  DType dtype() const;
  std::size_t ndim() const { return shape().size(); }
  std::int64_t size() const;
  const Context& context() const;
  /// Whether the elements are yet to be computed.
  bool is_pending() const;

  /// A view with the axes reversed.
  Array T() const;  // NOLINT(readability-identifier-naming)
  /// A view, by NumPy's basic indexing: `a.view({1, Slice{0, 8, 2}})` is `a[1, 0:8:2]`.
  Array view(const std::vector<Index>& indices) const;
  Array operator[](const Index& index) const { return view({index}); }
  /// A view where the strides allow one, else a copy. One extent may be -1.
  Array reshape(const Shape& shape) const;
  /// The elements converted, as a new array.
  Array astype(DType dtype) const&;
  Array astype(DType dtype) &&;
  /// A row-major copy, evaluated now.
  Array copy() const;

  /// Writes `value`, broadcast and converted, to the elements. The two may overlap.
  void set(Operand value) const;

  /// Waits, and copies the elements to the host in row-major order.
  void read(void* destination) const;
  /// Copies row-major elements of this dtype from the host, which may reuse them on return.
  void write(const void* source) const;
  /// The elements in row-major order, converted to `Value`.
  template <Element Value>
  std::vector<Value> to_vector() const;
  /// The only element.
  Scalar item() const;
  template <Element Value>
  Value item() const {
    return item().as<Value>();
  }

  /// Evaluates the array and every held expression that reads it, and hands out its buffer, which
  /// lives as long as the array unless the caller retains it. Writes through the buffer are not
  /// seen: evaluate the expressions that read the array before each.
  cl_mem native() const;

 private:
  friend detail::Internals;
  void read_as(DType dtype, void* destination) const;

  std::shared_ptr<const detail::Handle> handle_;
};

/// An array or a number.
class Operand {
 public:
  Operand(const Array& array) : value_(array) {}
  Operand(Array&& array) : value_(std::move(array)) {}
  Operand(Scalar scalar) : value_(scalar) {}
  template <Element T>
  Operand(T value) : value_(Scalar(value)) {}

 private:
  friend detail::Internals;
  std::variant<Array, Scalar> value_;
};

/// The elements as NumPy lays them out, with the middle of long axes left out.
std::string to_string(const Array& array);
std::ostream& operator<<(std::ostream& stream, const Array& array);

template <Element Value>
std::vector<Value> Array::to_vector() const {
  // std::vector<bool> has no array of bools to read into.
  using Stored = std::conditional_t<std::is_same_v<Value, bool>, std::uint8_t, Value>;
  std::vector<Stored> values(static_cast<std::size_t>(size()));
  read_as(dtype_of<Value>(), values.data());
  if constexpr (std::is_same_v<Value, bool>) {
    return {values.begin(), values.end()};
  } else {
    return values;
  }
}

}  // namespace tilewright
