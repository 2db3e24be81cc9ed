#include <array>

#include <fmt/format.h>
#include <tilewright/algorithms.hpp>
#include <tilewright/error.hpp>

#include "support/text.hpp"

namespace tilewright {

DType parse_c_type(std::string_view name) {
  // clang-format off
  constexpr auto types = std::to_array<std::pair<std::string_view, DType>>({
      {"bool", boolean}, {"half", float16}, {"bfloat16", bfloat16}, {"float", float32}, {"double", float64},
      {"int8_t", int8},   {"int16_t", int16},   {"int32_t", int32},   {"int64_t", int64},
      {"uint8_t", uint8}, {"uint16_t", uint16}, {"uint32_t", uint32}, {"uint64_t", uint64},
      {"char", int8}, {"short", int16}, {"int", int32}, {"long", int64}, {"long long", int64},
      {"signed char", int8}, {"unsigned char", uint8}, {"unsigned short", uint16},
      {"unsigned", uint32}, {"unsigned int", uint32}, {"unsigned long", uint64},
      {"unsigned long long", uint64}, {"size_t", uint64}, {"ptrdiff_t", int64},
  });
  // clang-format on
  std::vector<std::string> words = support::split(name, ' ');
  std::erase(words, "");
  const std::string wanted = fmt::to_string(fmt::join(words, " "));
  std::vector<std::string_view> names;
  for (const auto& [spelling, dtype] : types) {
    if (spelling == wanted) return dtype;
    names.push_back(spelling);
  }
  throw TypeError(
      fmt::format("unknown type name '{}'; choose from {}", name, fmt::join(names, ", ")));
}

}  // namespace tilewright
