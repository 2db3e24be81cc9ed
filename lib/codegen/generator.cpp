#include "codegen/generator.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "codegen/builtins.hpp"
#include "codegen/pairs.hpp"
#include "codegen/types.hpp"
#include "expression/elementwise.hpp"
#include "support/embedded.hpp"

namespace tilewright::codegen {
namespace {

using expression::Op;

/// Rounds a pack to a 16-bit float.
std::string rounding(DType dtype, const std::string& pack) {
  return fmt::format(
      "  ushort {0}_bits[WIDTH];\n  ENCODE_{1}(WIDTH, {0}_bits, {0});\n  DECODE_{1}(WIDTH, {0}, "
      "{0}_bits);\n",
      pack, encoding(dtype));
}

/// Whether the result is one of the operands, but for its sign, and so needs no rounding.
bool selects(Op op) {
  return op == Op::where || op == Op::maximum || op == Op::minimum || op == Op::negative ||
         op == Op::positive || op == Op::abs;
}

}  // namespace

size_t origin_of(const Formula& formula) {
  size_t at = formula.size() - 1;
  while (is_idle_cast(formula, formula[at]) && formula[at].operands[0] + size_t{1} == at) --at;
  return at;
}

std::string index_parameters(const Ports& ports, const Port& port) {
  std::string indices;
  for (const size_t loop : port.loops)
    indices += fmt::format("index_t {}, ", ports.loops[loop].name);
  return indices;
}

std::string Generator::function(Op op, DType dtype) {
  definitions.insert(function_definition(op, dtype));
  return function_name(op, dtype);
}

std::string Generator::convert(const std::string& value, DType from, DType to) {
  definitions.insert(conversion_definition(from, to));
  return conversion(value, from, to);
}

std::string Generator::load(const Port& port, const Instruction& instruction,
                            const std::string& name) {
  if (encoding(instruction.dtype) == "PLAIN")
    return addressing(port).load(instruction.source, name);
  return fmt::format("  ushort {0}_bits[WIDTH];\n{1}  DECODE_{2}(WIDTH, {0}, {0}_bits);\n", name,
                     addressing(port).load(instruction.source, name + "_bits"),
                     encoding(instruction.dtype));
}

/// An expression for a scalar or an address.
std::string Generator::uniform(const Port& port, const Instruction& instruction) {
  if (instruction.kind == Instruction::address) return addressing(port).address(instruction.source);
  return signature.add(value_type(instruction.dtype), fmt::format("scalar{}", scalars_++),
                       {Argument::scalar, instruction.source,
                        size_of(expression::working_dtype(instruction.dtype))});
}

/// Lanes past the end hold no element, so a user's function must not see them.
std::string Generator::call(const Formula& formula, const Instruction& instruction,
                            const std::string& name) {
  const expression::UserFunction& user = *instruction.function;
  std::vector<std::string> arguments;
  std::vector<DType> dtypes;
  std::string condition = "lane < lanes";
  for (const int operand : instruction.operands) {
    const std::string value =
        pack_of(operand) + (formula[operand].kind == Instruction::address ? "" : "[lane]");
    if (arguments.size() == user.parameters.size() + user.captures.size()) {
      condition += " && " + value;
    } else {
      arguments.push_back(value);
      dtypes.push_back(formula[operand].dtype);
    }
  }
  const DType to = instruction.dtype;
  // What is computed from doubles must not be rounded to float on its way to 16 bits.
  const DType returned =
      encoding(to) != "PLAIN" && std::ranges::count(dtypes, float64) > 0 ? float64 : to;
  const std::string value =
      fmt::format("{}({})", functors.define(user, dtypes, returned), fmt::join(arguments, ", "));
  const std::string code =
      fmt::format("  EACH(lane, WIDTH) {}[lane] = {} ? {} : 0;\n", name, condition,
                  returned == to ? value : convert(value, returned, to));
  return encoding(to) == "PLAIN" ? code : code + rounding(to, name);
}

std::string Generator::locate(const Instruction& instruction, const std::string& name) {
  const std::vector<int>& operands = instruction.operands;
  const std::string length = signature.add_number(fmt::format("length{}", lengths_++),
                                                  &instruction.length, {Argument::constant});
  return fmt::format(
      "  EACH(lane, WIDTH) {}[lane] = lane < lanes{} ? locate({}[lane], {}, {}) : -1;\n", name,
      operands.size() > 1 ? fmt::format(" && {}[lane]", pack_of(operands[1])) : "",
      pack_of(operands[0]), length, signature.add("global long*", "fault", {Argument::fault}));
}

/// Taken as unsigned, just the negative numbers are out of range for a length of LONG_MIN.
std::string Generator::report_if_negative(const std::string& exponent) {
  return fmt::format("  EACH(lane, WIDTH) if (lane < lanes) locate({}, LONG_MIN, {});\n", exponent,
                     signature.add("global long*", "fault", {Argument::fault}));
}

std::string Generator::apply(const Formula& formula, const Instruction& instruction,
                             const std::string& name, bool rounds) {
  const expression::Operator& row = expression::operator_of(instruction.op);
  const DType from = formula[instruction.operands.back()].dtype;
  const DType to = instruction.dtype;
  std::vector<std::string> packs;
  std::vector<std::string> lanes;
  for (const int operand : instruction.operands) {
    packs.push_back(pack_of(operand));
    lanes.push_back(packs.back() + "[lane]");
  }
  std::string code;
  if (instruction.op == Op::cast) {
    code = fmt::format("  EACH(lane, WIDTH) {}[lane] = {};\n", name, convert(lanes[0], from, to));
    if (from == to) return code;
  } else if (row.uses_builtin(from)) {
    code = call_builtin(row, from, name, packs, style_);
  } else if (instruction.op == Op::philox) {
    definitions.emplace(support::embedded_text(support::codegen_files(), "philox.cl"));
    code = fmt::format("  PHILOX({}, {})\n", name, fmt::join(packs, ", "));
  } else {
    code = fmt::format("  EACH(lane, WIDTH) {}[lane] = {}({});\n", name,
                       function(instruction.op, from), fmt::join(lanes, ", "));
    // The host has seen an exponent that is a scalar.
    if (instruction.op == Op::pow && is_signed_integer(from) &&
        formula[instruction.operands[1]].kind != Instruction::scalar)
      code += report_if_negative(convert(lanes[1], from, int64));
  }
  const bool is_exact = encoding(to) == "PLAIN" || selects(instruction.op);
  return is_exact || !rounds ? code : code + rounding(to, name);
}

std::string Generator::store(const Port& port, int access, size_t value, size_t origin) {
  const DType dtype = ports_.accesses[access].dtype;
  const std::string encode =
      style_.is_paired(dtype) && port.formula[origin].dtype == dtype
          ? fmt::format("ENCODE_PAIRS(stored, {})", pack_of(origin))
          : fmt::format("ENCODE_{}(WIDTH, stored, {})", encoding(dtype), pack_of(value));
  return fmt::format("  {} stored[WIDTH];\n  {};\n{}", stored_type(dtype), encode,
                     addressing(port).store(access, "stored"));
}

std::string Generator::statement(const Port& port, size_t at, bool is_left_unrounded) {
  const Instruction& instruction = port.formula[at];
  const std::string name = pack_of(at);
  const std::string_view type = value_type(instruction.dtype);
  if (instruction.kind == Instruction::address)
    return fmt::format("  global const {}* {} = {};\n", type, name, uniform(port, instruction));
  if (instruction.kind == Instruction::store) {
    const int value = instruction.operands[0];
    return fmt::format("  {{\n{}  }}\n", store(port, instruction.source, value, value));
  }
  std::string code = fmt::format("  {} {}[WIDTH];\n", type, name);
  const bool in_pairs = style_.is_paired(instruction.dtype);
  if (in_pairs) definitions.emplace(pairs::vocabulary());
  if (const auto shortcut =
          in_pairs ? pairs::shortcut(port.formula, instruction, name) : std::nullopt)
    return code + *shortcut;
  switch (instruction.kind) {
    case Instruction::load:
      code += load(port, instruction, name);
      break;
    case Instruction::scalar:
      code += fmt::format("  EACH(lane, WIDTH) {}[lane] = {};\n", name, uniform(port, instruction));
      break;
    case Instruction::call:
      code += call(port.formula, instruction, name);
      break;
    case Instruction::locate:
      code += locate(instruction, name);
      break;
    case Instruction::apply:
      code += apply(port.formula, instruction, name, !is_left_unrounded && !in_pairs);
      break;
    default:
      code += fmt::format("  EACH(lane, WIDTH) {}[lane] = results[lane];\n", name);
  }
  return in_pairs ? code + pairs::complete(instruction, name) : code;
}

std::string Generator::division_by_shared(const Port& port, size_t at) {
  const Instruction& instruction = port.formula[at];
  const DType dtype = instruction.dtype;
  const std::string name = pack_of(at);
  definitions.emplace(support::embedded_text(support::codegen_files(), "shared_divisor.cl"));
  return fmt::format("  float {0}[WIDTH];\n  divide_by_shared({0}, {1}, {2}[0], {3});\n{4}", name,
                     pack_of(instruction.operands[0]), pack_of(instruction.operands[1]),
                     dtype == bfloat16,
                     style_.is_paired(dtype) ? pairs::complete(instruction, name)
                     : dtype == float32      ? ""
                                             : rounding(dtype, name));
}

std::string Generator::statements(const Port& port, std::optional<size_t> stored) {
  std::string code;
  for (size_t at = 0; at < port.formula.size(); ++at) code += statement(port, at, at == stored);
  return code;
}

}  // namespace tilewright::codegen
