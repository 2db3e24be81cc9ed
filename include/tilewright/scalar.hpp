/// Numbers on the host, as operands.
#pragma once

#include <cstdint>
#include <optional>
#include <variant>

#include <tilewright/dtype.hpp>

namespace tilewright {

/// A number in an expression. Like a Python number in NumPy it is weak: beside an array it takes
/// the array's dtype, so a float32 array times 0.5 stays float32. Give it a dtype to make it
/// strong.
class Scalar {
 public:
  using Value = std::variant<bool, std::int64_t, std::uint64_t, double>;

  template <Element T>
  Scalar(T value, std::optional<DType> dtype = std::nullopt) : dtype_(dtype) {
    if constexpr (std::is_same_v<T, bool>) {
      value_ = value;
    } else if constexpr (std::is_floating_point_v<T>) {
      value_ = static_cast<double>(value);
    } else if constexpr (std::is_signed_v<T>) {
      value_ = static_cast<std::int64_t>(value);
    } else {
      value_ = static_cast<std::uint64_t>(value);
    }
  }

  const Value& value() const { return value_; }
  /// Nothing if the scalar is weak.
  std::optional<DType> dtype() const { return dtype_; }

  /// The value, converted as `static_cast` does.
  template <Element T>
  T as() const {
    return std::visit([](auto value) { return static_cast<T>(value); }, value_);
  }

 private:
  Value value_;
  std::optional<DType> dtype_;
};

}  // namespace tilewright
