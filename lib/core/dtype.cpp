#include <tilewright/dtype.hpp>

#include <algorithm>
#include <array>

#include <fmt/format.h>
#include <tilewright/error.hpp>

#include "core/dtypes.hpp"

namespace tilewright {
namespace {

constexpr auto dtype_names = [] {
  std::array<std::string_view, core::dtypes.size()> names;
  std::ranges::transform(core::dtypes, names.begin(), &core::DTypeInfo::name);
  return names;
}();
constexpr std::array<std::string_view, 3> precision_names{"ieee", "tf32x3", "tf32"};

template <class Enum, class Failure, std::size_t count>
Enum parse(const std::array<std::string_view, count>& names, std::string_view name,
           std::string_view what) {
  const auto found = std::find(names.begin(), names.end(), name);
  if (found == names.end()) {
    throw Failure(
        fmt::format("unknown {} '{}'; choose from {}", what, name, fmt::join(names, ", ")));
  }
  return static_cast<Enum>(found - names.begin());
}

}  // namespace

std::size_t size_of(DType dtype) { return core::info_of(dtype).bytes; }

std::string_view name_of(DType dtype) { return core::info_of(dtype).name; }

std::string_view name_of(Precision precision) {
  return precision_names.at(static_cast<std::size_t>(precision));
}

DType parse_dtype(std::string_view name) {
  return parse<DType, TypeError>(dtype_names, name, "dtype");
}

Precision parse_precision(std::string_view name) {
  return parse<Precision, ValueError>(precision_names, name, "precision");
}

DType promote_types(DType a, DType b) {
  // The enumerators run from bool through signed and unsigned integers to floats, each by size.
  const DType low = std::min(a, b);
  const DType high = std::max(a, b);
  if (low == high || low == boolean || high == float64) return high;
  if (is_floating(high)) return size_of(low) == 1 ? high : float32;
  if (is_signed_integer(low) == is_signed_integer(high)) return high;
  if (size_of(low) > size_of(high)) return low;
  return high == uint8 ? int16 : high == uint16 ? int32 : high == uint32 ? int64 : float32;
}

}  // namespace tilewright
