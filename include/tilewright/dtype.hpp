/// Element types.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>

namespace tilewright {

/// The type of an array's elements. Write `tw::float32`; `tw::boolean` is NumPy's `bool`.
enum class DType : std::uint8_t {
  boolean,
  int8,
  int16,
  int32,
  int64,
  uint8,
  uint16,
  uint32,
  uint64,
  float16,
  bfloat16,
  float32,
  float64,
};
using enum DType;

/// The least accurate arithmetic that a float32 product may use.
enum class Precision : std::uint8_t { ieee, tf32x3, tf32 };

/// Bytes per element.
std::size_t size_of(DType dtype);
/// NumPy's name: "float32", "bool".
std::string_view name_of(DType dtype);
/// "ieee", "tf32x3" or "tf32".
std::string_view name_of(Precision precision);
/// The dtype of that name. Throws TypeError.
DType parse_dtype(std::string_view name);
/// The precision of that name. Throws ValueError.
Precision parse_precision(std::string_view name);

constexpr bool is_floating(DType dtype) { return dtype >= float16; }
constexpr bool is_signed_integer(DType dtype) { return dtype >= int8 && dtype <= int64; }
constexpr bool is_unsigned_integer(DType dtype) { return dtype >= uint8 && dtype <= uint64; }
constexpr bool is_integer(DType dtype) { return dtype >= int8 && dtype <= uint64; }

/// The dtype of `a + b`: NumPy's, except that float64 appears only if one of the two is float64.
DType promote_types(DType a, DType b);

/// A C++ type that has a dtype.
template <class T>
concept Element = std::is_arithmetic_v<T> && sizeof(T) <= 8;

/// The dtype of a C++ type.
template <Element T>
constexpr DType dtype_of() {
  if constexpr (std::is_same_v<T, bool>) {
    return boolean;
  } else if constexpr (std::is_floating_point_v<T>) {
    return sizeof(T) == 4 ? float32 : float64;
  } else if constexpr (std::is_signed_v<T>) {
    return sizeof(T) == 1 ? int8 : sizeof(T) == 2 ? int16 : sizeof(T) == 4 ? int32 : int64;
  } else {
    return sizeof(T) == 1 ? uint8 : sizeof(T) == 2 ? uint16 : sizeof(T) == 4 ? uint32 : uint64;
  }
}

}  // namespace tilewright
