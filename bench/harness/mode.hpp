/// The arithmetic that a product runs in.
#pragma once

#include <array>
#include <string>

#include <tilewright/dtype.hpp>

namespace bench {

namespace tw = tilewright;

struct Mode {
  tw::DType dtype = tw::float32;
  /// Only float32 has any but `ieee`.
  tw::Precision precision = tw::Precision::ieee;

  bool is_ieee() const { return precision == tw::Precision::ieee; }
  /// Whether BLAS has all its routines in this mode, and not products alone.
  bool is_blas() const { return is_ieee() && size_of(dtype) >= 4; }

  friend bool operator==(const Mode&, const Mode&) = default;
};

inline constexpr Mode tf32x3{tw::float32, tw::Precision::tf32x3};
inline constexpr Mode tf32{tw::float32, tw::Precision::tf32};
inline constexpr std::array all_modes{Mode{tw::float32},  tf32x3,           tf32, Mode{tw::float16},
                                      Mode{tw::bfloat16}, Mode{tw::float64}};

/// "float32", "tf32x3", "float16".
inline std::string to_string(const Mode& mode) {
  return std::string(mode.is_ieee() ? name_of(mode.dtype) : name_of(mode.precision));
}

}  // namespace bench
