#include "codegen/types.hpp"

#include <fmt/core.h>

#include "core/dtypes.hpp"
#include "support/text.hpp"

namespace tilewright::codegen {

using expression::Op;

namespace {

// A wide number reaches a 16-bit float through float. Rounding to nearest there could make a tie of
// what was just beside one. So it is rounded to odd: cut short, with its last bit set if any is
// lost.
constexpr std::string_view double_to_odd = R"(INLINE float to_odd_float64(double a) {
  const float nearest = a;
  return as_float((as_uint(nearest) - (fabs(nearest) > fabs(a))) | (nearest != a));
}
)";
constexpr std::string_view integer_to_odd = R"(INLINE float to_odd_{0}({1} a) {{
  const {2} size = a < 0 ? -({2})a : a;
  const {2} lost = (({2})-1 >> 24) >> clz(size | 1);
  const float odd = (size | ((size & lost) + lost)) & ~lost;
  return a < 0 ? -odd : odd;
}}
)";

/// Integers that float does not hold are infinite in float16 anyway.
bool would_round_twice(DType from, DType to) {
  if (from == float64) return to == float16 || to == bfloat16;
  return to == bfloat16 && is_integer(from) && size_of(from) >= 4;
}

}  // namespace

std::string_view stored_type(DType dtype) { return core::info_of(dtype).stored_type; }

std::string_view value_type(DType dtype) { return stored_type(core::info_of(dtype).working); }

std::string_view encoding(DType dtype) { return core::info_of(dtype).encoding; }

std::string conversion(const std::string& value, DType from, DType to) {
  if (to == boolean) return value + " != 0";
  if (would_round_twice(from, to)) return fmt::format("to_odd_{}({})", name_of(from), value);
  // Through a signed type, so that a negative float wraps rather than being undefined.
  if (is_floating(from) && is_integer(to) && to != int32 && size_of(to) < 8) {
    return fmt::format("({})({}){}", value_type(to), to == uint32 ? "long" : "int", value);
  }
  if (is_floating(from) && to == uint64)
    return fmt::format("{0} < 0 ? (ulong)(long){0} : (ulong){0}", value);
  if (from == int32 && to == int64) return fmt::format("WIDEN({})", value);
  return fmt::format("({}){}", value_type(to), value);
}

std::string conversion_definition(DType from, DType to) {
  if (!would_round_twice(from, to)) return "";
  if (from == float64) return std::string(double_to_odd);
  return fmt::format(integer_to_odd, name_of(from), value_type(from),
                     size_of(from) == 8 ? "ulong" : "uint");
}

std::string function_name(Op op, DType dtype) {
  return fmt::format("{}_{}", expression::operator_of(op).name, name_of(dtype));
}

std::string function_definition(Op op, DType dtype) {
  const expression::Operator& row = expression::operator_of(op);
  const std::string_view type = value_type(dtype);
  std::string parameters = fmt::format("{} a", op == Op::where ? "uchar" : type);
  for (size_t at = 1; at < row.arity; ++at) parameters += fmt::format(", {} {}", type, "abc"[at]);
  return fmt::format("INLINE {} {}({}) {{\n  typedef {} T;\n  typedef {} U;\n  {}\n}}\n",
                     row.gives_bool ? "uchar" : type, function_name(op, dtype), parameters, type,
                     size_of(dtype) == 8 ? "ulong" : "uint", row.body(dtype));
}

std::string identity_of(Op fold, DType dtype) {
  if (fold == Op::add) return "0";
  if (fold == Op::multiply) return "1";
  const bool lowest = fold == Op::maximum;
  if (is_floating(dtype)) return lowest ? "-INFINITY" : "INFINITY";
  if (dtype == boolean) return lowest ? "0" : "1";
  if (lowest && is_unsigned_integer(dtype)) return "0";
  const std::string type = dtype == int16    ? "SHRT"
                           : dtype == uint16 ? "USHRT"
                                             : support::upper_case(value_type(dtype));
  return type + (lowest ? "_MIN" : "_MAX");
}

}  // namespace tilewright::codegen
