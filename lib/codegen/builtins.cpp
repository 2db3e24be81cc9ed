#include "codegen/builtins.hpp"

#include <fmt/format.h>

#include "core/device_info.hpp"

namespace tilewright::codegen {
namespace {

using core::Quirk;
using expression::Op;

/// A call on `lanes` lanes of each pack. `shift` is added to the packs' addresses.
std::string call(std::string_view builtin, const std::string& result,
                 const std::vector<std::string>& operands, std::string_view lanes,
                 std::string_view shift) {
  std::vector<std::string> vectors;
  vectors.reserve(operands.size());
  for (const std::string& pack : operands)
    vectors.push_back(fmt::format("GET({}, {}{})", lanes, pack, shift));
  return fmt::format("PUT({}, {}{}, {}({}));", lanes, result, shift, builtin,
                     fmt::join(vectors, ", "));
}

std::string redo_if_huge(std::string_view builtin, const std::string& result,
                         const std::string& angles) {
  return fmt::format(
      "  int {0}_huge = 0;\n"
      "  EACH(lane, WIDTH) {0}_huge |= !(fabs({1}[lane]) < 0x1p23f);\n"
      "  if ({0}_huge) {{\n"
      "    ROLLED for (int lane = 0; lane < WIDTH; ++lane) {0}[lane] = {2}({1}[lane]);\n"
      "  }}\n",
      result, angles, builtin);
}

}  // namespace

std::string call_builtin(const expression::Operator& row, DType dtype, const std::string& result,
                         const std::vector<std::string>& operands, const Style& style) {
  const bool uses_frexp = row.op == Op::pow || row.op == Op::fmod;
  if (style.quirks.contains(Quirk::wide_frexp_spoils_lanes) && uses_frexp && dtype == float64 &&
      style.width > 4) {
    return fmt::format("  EACH(part, WIDTH / 4) {}\n",
                       call(row.builtin, result, operands, "4", " + 4 * part"));
  }
  std::string code = fmt::format("  {}\n", call(row.builtin, result, operands, "WIDTH", ""));
  const bool is_periodic = row.op == Op::sin || row.op == Op::cos || row.op == Op::tan;
  if (style.quirks.contains(Quirk::huge_angle_spoils_lanes) && is_periodic && dtype != float64)
    code += redo_if_huge(row.builtin, result, operands.front());
  return code;
}

}  // namespace tilewright::codegen
