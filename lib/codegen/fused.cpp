#include "codegen/fused.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>
#include <tilewright/error.hpp>

#include "codegen/builtins.hpp"
#include "codegen/functors.hpp"
#include "codegen/pairs.hpp"
#include "codegen/types.hpp"
#include "core/device_info.hpp"
#include "expression/elementwise.hpp"
#include "support/embedded.hpp"

namespace tilewright::codegen {
namespace {

using expression::Op;
using planner::Formula;
using planner::Instruction;
using planner::Scan;
using planner::Step;

class Generator {
 public:
  Generator(const Step& step, const Style& style)
      : step_(step), style_(style), addressing_(step, style, signature_) {}

  Fused run() && {
    std::string code = step_.factors.empty() ? input_function() : factor_macros();
    code += output_function();
    if (style_.factor_bytes > 0) code += result_macros();
    if (step_.reduction) code += step_.scan == Scan::none ? reduction_macros() : scan_macros();
    if (step_.reduction) code += value_macros();
    if (style_.quirks.contains(core::Quirk::cuts_long_loops))
      signature_.add("global long*", "fault", {Argument::fault});
    const bool wide = has_wide_index();
    // The types are macros so that a vector's name can be pasted from them.
    const std::string source = fmt::format(
        "{}{}\n#define index_t {}\n#define value_t {}\n#define result_t {}\n#define WIDTH "
        "{}\n{}\n{}\n{}",
        step_.uses(float64) ? "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n" : "",
        support::embedded_text(support::codegen_files(), "lanes.cl"), wide ? "long" : "int",
        value_type(step_.value_dtype), value_type(step_.result_dtype), style_.width,
        signature_.macros(), fmt::join(functions_, ""), code);
    return {functors_.source(), source, signature_.arguments(), wide ? size_t{8} : size_t{4}};
  }

 private:
  bool has_wide_index() const {
    const bool needed = needs_wide_index(step_);
    if (!style_.quirks.contains(core::Quirk::miscompares_widened_ints))
      return needed || style_.for_cpu;
    if (needed) throw MemoryError("cannot address 2^30 elements or more on Mesa before version 25");
    return false;
  }

  std::string function(Op op, DType dtype) {
    functions_.insert(function_definition(op, dtype));
    return function_name(op, dtype);
  }

  std::string convert(const std::string& value, DType from, DType to) {
    functions_.insert(conversion_definition(from, to));
    return conversion(value, from, to);
  }

  /// Rounds a pack to a 16-bit float.
  static std::string rounding(DType dtype, const std::string& pack) {
    return fmt::format(
        "  ushort {0}_bits[WIDTH];\n  ENCODE_{1}(WIDTH, {0}_bits, {0});\n  DECODE_{1}(WIDTH, {0}, "
        "{0}_bits);\n",
        pack, encoding(dtype));
  }

  /// Whether the result is one of the operands, but for its sign, and so needs no rounding.
  static bool selects(Op op) {
    return op == Op::where || op == Op::maximum || op == Op::minimum || op == Op::negative ||
           op == Op::positive || op == Op::abs;
  }

  /// The instruction whose values the formula gives, seen through casts that change nothing.
  static size_t origin_of(const Formula& formula) {
    size_t at = formula.size() - 1;
    while (formula[at].kind == Instruction::apply && formula[at].op == Op::cast &&
           formula[at].operands[0] + size_t{1} == at && formula[at - 1].dtype == formula[at].dtype)
      --at;
    return at;
  }

  std::string load(const Instruction& instruction, const std::string& name) {
    if (encoding(instruction.dtype) == "PLAIN") return addressing_.load(instruction.source, name);
    return fmt::format("  ushort {0}_bits[WIDTH];\n{1}  DECODE_{2}(WIDTH, {0}, {0}_bits);\n", name,
                       addressing_.load(instruction.source, name + "_bits"),
                       encoding(instruction.dtype));
  }

  /// An expression for a scalar or an address.
  std::string uniform(const Instruction& instruction) {
    if (instruction.kind == Instruction::address) return addressing_.address(instruction.source);
    return signature_.add(value_type(instruction.dtype), fmt::format("scalar{}", scalars_++),
                          {Argument::scalar, instruction.source,
                           size_of(expression::working_dtype(instruction.dtype))});
  }

  /// Lanes past the end hold no element, so a user's function must not see them.
  std::string call(const Formula& formula, const Instruction& instruction,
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
        fmt::format("{}({})", functors_.define(user, dtypes, returned), fmt::join(arguments, ", "));
    const std::string code =
        fmt::format("  EACH(lane, WIDTH) {}[lane] = {} ? {} : 0;\n", name, condition,
                    returned == to ? value : convert(value, returned, to));
    return encoding(to) == "PLAIN" ? code : code + rounding(to, name);
  }

  std::string locate(const Instruction& instruction, const std::string& name) {
    const std::vector<int>& operands = instruction.operands;
    const std::string length = signature_.add("long", fmt::format("length{}", lengths_++),
                                              {Argument::constant, instruction.length});
    return fmt::format(
        "  EACH(lane, WIDTH) {}[lane] = lane < lanes{} ? locate({}[lane], {}, {}) : -1;\n", name,
        operands.size() > 1 ? fmt::format(" && {}[lane]", pack_of(operands[1])) : "",
        pack_of(operands[0]), length, signature_.add("global long*", "fault", {Argument::fault}));
  }

  /// Taken as unsigned, just the negative numbers are out of range for a length of LONG_MIN.
  std::string report_if_negative(const std::string& exponent) {
    return fmt::format("  EACH(lane, WIDTH) if (lane < lanes) locate({}, LONG_MIN, {});\n",
                       exponent, signature_.add("global long*", "fault", {Argument::fault}));
  }

  std::string apply(const Formula& formula, const Instruction& instruction, const std::string& name,
                    bool rounds) {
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

  /// The instruction `stored` is left for the store to round.
  std::string statements(const Formula& formula, std::optional<size_t> stored = std::nullopt) {
    std::string code;
    for (size_t at = 0; at < formula.size(); ++at) {
      const Instruction& instruction = formula[at];
      const std::string name = pack_of(at);
      const std::string_view type = value_type(instruction.dtype);
      if (instruction.kind != Instruction::address)
        code += fmt::format("  {} {}[WIDTH];\n", type, name);
      const bool in_pairs =
          style_.is_paired(instruction.dtype) && instruction.kind != Instruction::address;
      if (in_pairs) functions_.emplace(pairs::vocabulary());
      if (const auto shortcut = in_pairs ? pairs::shortcut(instruction, name) : std::nullopt) {
        code += *shortcut;
        continue;
      }
      switch (instruction.kind) {
        case Instruction::load:
          code += load(instruction, name);
          break;
        case Instruction::scalar:
          code += fmt::format("  EACH(lane, WIDTH) {}[lane] = {};\n", name, uniform(instruction));
          break;
        case Instruction::address:
          code += fmt::format("  global const {}* {} = {};\n", type, name, uniform(instruction));
          break;
        case Instruction::call:
          code += call(formula, instruction, name);
          break;
        case Instruction::locate:
          code += locate(instruction, name);
          break;
        case Instruction::apply:
          code += apply(formula, instruction, name, at != stored && !in_pairs);
          break;
        case Instruction::result:
          code += fmt::format("  EACH(lane, WIDTH) {}[lane] = results[lane];\n", name);
          break;
      }
      if (in_pairs) code += pairs::complete(instruction, name);
    }
    return code;
  }

  std::string input_function() {
    return fmt::format(
        "INLINE void input(PARAMETERS, index_t row, index_t column, int lanes, value_t* values) "
        "{{\n"
        "{}  EACH(lane, WIDTH) values[lane] = {};\n}}\n\n",
        statements(step_.input),
        step_.input.empty() ? "0" : pack_of(step_.input.size() - 1) + "[lane]");
  }

  std::string output_function() {
    const DType dtype = step_.accesses[step_.target].dtype;
    const size_t origin = origin_of(step_.output);
    const std::string body = statements(step_.output, origin);
    const std::string encode = style_.is_paired(dtype) && step_.output[origin].dtype == dtype
                                   ? fmt::format("ENCODE_PAIRS(stored, {})", pack_of(origin))
                                   : fmt::format("ENCODE_{}(WIDTH, stored, {})", encoding(dtype),
                                                 pack_of(step_.output.size() - 1));
    return fmt::format(
        "INLINE void output(PARAMETERS, index_t batch, index_t row, index_t column, int lanes, "
        "const result_t* results) {{\n"
        "{}  {} stored[WIDTH];\n  {};\n{}}}\n\n",
        body, stored_type(dtype), encode, addressing_.store(step_.target, "stored"));
  }

  std::string value_macros() const {
    const DType dtype = step_.value_dtype;
    return fmt::format("#define ADDS_FLOATS {:d}\n#define VALUE_BYTES {}\n",
                       !step_.function && step_.reduction->fold == Op::add && is_floating(dtype),
                       size_of(expression::working_dtype(dtype)));
  }

  std::string reduction_macros() {
    const auto [fold, finds_position] = *step_.reduction;
    const Op op = !finds_position ? fold : fold == Op::maximum ? Op::greater : Op::less;
    return fmt::format("#define FOLD {}\n#define IDENTITY {}\n#define FINDS_POSITION {:d}\n",
                       function(op, step_.value_dtype), identity_of(fold, step_.value_dtype),
                       finds_position);
  }

  std::string scan_macros() {
    const DType dtype = step_.value_dtype;
    std::vector<std::string> arguments{"a", "b"};
    std::vector<DType> dtypes{dtype, dtype};
    for (const Instruction& each : step_.uniforms) {
      arguments.push_back(uniform(each));
      dtypes.push_back(each.dtype);
    }
    std::string macros;
    if (step_.scan == Scan::exclusive) {
      macros = fmt::format("#define FIRST_RESULT {}\n", arguments.back());
      arguments.pop_back();
    }
    return fmt::format("{}#define FOLD(a, b) {}({})\n#define TOTALS_ONLY {:d}\n", macros,
                       step_.function ? functors_.define(*step_.function, dtypes, dtype)
                                      : function(step_.reduction->fold, dtype),
                       fmt::join(arguments, ", "), step_.scan == Scan::last);
  }

  std::string factor_macros() {
    const std::string a = addressing_.describe_factor(0, 'A');
    return fmt::format(
        "#define factor_t {}\n#define DECODE_FACTOR DECODE_{}\n#define VALUE_IS_FLOAT "
        "{:d}\n#define FACTOR_IS_VALUE {:d}\n{}{}\n",
        stored_type(step_.dtype), encoding(step_.dtype), is_floating(step_.dtype),
        step_.dtype == step_.value_dtype, a, addressing_.describe_factor(1, 'B'));
  }

  std::string result_macros() {
    const Formula& formula = step_.output;
    const auto is_result = [&](int at) { return formula[at].kind == Instruction::result; };
    const auto rounds_result = [&](const Instruction& each) {
      return each.kind == Instruction::apply && each.op == Op::cast && each.dtype == step_.dtype &&
             is_result(each.operands[0]);
    };
    const bool is_rounded =
        step_.dtype != step_.result_dtype && formula.size() > 1 &&
        std::all_of(formula.begin(), formula.end(), [&](const Instruction& each) {
          return rounds_result(each) ||
                 std::none_of(each.operands.begin(), each.operands.end(), is_result);
        });
    const size_t stored = origin_of(formula);
    const bool is_bare = is_result(0) && stored == (is_rounded ? 1 : 0) &&
                         formula[stored].dtype == step_.accesses[step_.target].dtype;
    return fmt::format("#define RESULT_IS_ROUNDED {:d}\n#define RESULT_IS_BARE {:d}\n{}\n",
                       is_rounded, is_bare, addressing_.describe_target());
  }

  const Step& step_;
  Style style_;
  Signature signature_;
  Addressing addressing_;
  std::set<std::string> functions_;
  Functors functors_;
  int scalars_ = 0;
  int lengths_ = 0;
};

}  // namespace

Fused generate(const Step& step, const Style& style) { return Generator(step, style).run(); }

}  // namespace tilewright::codegen
