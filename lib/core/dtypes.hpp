// The table of dtypes.
#pragma once

#include <array>
#include <string_view>

#include <tilewright/dtype.hpp>

namespace tilewright::core {

struct DTypeInfo {
  std::string_view name;
  std::size_t bytes;
  /// The OpenCL C type of an element in memory.
  std::string_view stored_type;
  /// The dtype in which kernels hold and pass its values.
  DType working;
  /// Of a float: the bits after the binary point.
  int fraction_bits = 0;
  /// Which DECODE_ and ENCODE_ macros of codegen/lanes.cl convert to the working dtype and back.
  std::string_view encoding = "PLAIN";
};

/// In the order of DType.
inline constexpr auto dtypes = std::to_array<DTypeInfo>({
    {"bool", 1, "uchar", boolean},
    {"int8", 1, "char", int8},
    {"int16", 2, "short", int16},
    {"int32", 4, "int", int32},
    {"int64", 8, "long", int64},
    {"uint8", 1, "uchar", uint8},
    {"uint16", 2, "ushort", uint16},
    {"uint32", 4, "uint", uint32},
    {"uint64", 8, "ulong", uint64},
    {"float16", 2, "ushort", float32, 10, "FLOAT16"},
    {"bfloat16", 2, "ushort", float32, 7, "BFLOAT16"},
    {"float32", 4, "float", float32, 23},
    {"float64", 8, "double", float64, 52},
});

constexpr const DTypeInfo& info_of(DType dtype) {
  return dtypes.at(static_cast<std::size_t>(dtype));
}

}  // namespace tilewright::core
