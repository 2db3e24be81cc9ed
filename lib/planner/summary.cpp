#include "planner/summary.hpp"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "support/text.hpp"

namespace tilewright::planner {
namespace {

using codegen::Instruction;
using codegen::Port;
using codegen::Ports;
using expression::Op;

constexpr size_t max_spelled = 160;

kernels::CoreDescription description_of(const Step& step) {
  if (!step.core) return {};
  return static_cast<const Matcher&>(*step.core).describe().value_or(kernels::CoreDescription{});
}

/// The first access of the same buffer.
int64_t first_sharing(const Ports& ports, int access) {
  return std::ranges::find(ports.accesses, ports.accesses[access].buffer(),
                           &codegen::Access::buffer) -
         ports.accesses.begin();
}

void write_function(const expression::UserFunction* function, std::string& text) {
  if (function != nullptr) text += function->body;
}

void write_accesses(const Ports& ports, std::string& text) {
  for (int at = 0; at < std::ssize(ports.accesses); ++at) {
    const codegen::Access& access = ports.accesses[at];
    fmt::format_to(std::back_inserter(text), ";{} {}", name_of(access.dtype),
                   first_sharing(ports, at));
    for (const Strides& strides : access.strides) {
      text += ',';
      for (const int64_t stride : strides) text += stride == 0 ? '0' : stride == 1 ? '1' : 's';
    }
  }
}

void write_port(const Port& port, std::string& text) {
  std::vector<int> numbers;
  int count = 0;
  for (const Instruction& each : port.formula) {
    if (is_idle_cast(port.formula, each)) {
      numbers.push_back(numbers[each.operands[0]]);
      continue;
    }
    numbers.push_back(count++);
    fmt::format_to(std::back_inserter(text), ";{} {} {}", static_cast<int>(each.kind),
                   name_of(each.dtype), expression::operator_of(each.op).name);
    for (const int operand : each.operands) text += fmt::format(" {}", numbers[operand]);
    write_function(each.function.get(), text);
  }
  text += '|';
}

std::string cut(const std::string& text) {
  return text.size() > max_spelled ? text.substr(0, max_spelled - 3) + "..." : text;
}

std::string_view name_of_fold(Op op) {
  if (op == Op::add) return "sum";
  return op == Op::multiply ? "prod" : op == Op::maximum ? "max" : "min";
}

class FormulaPrinter {
 public:
  explicit FormulaPrinter(const Ports& ports) : ports_(ports) {}

  /// `result` is what the template has computed.
  std::string spell(const Port& port, const std::string& result) {
    std::vector<Term> terms;
    for (const Instruction& each : port.formula) {
      std::vector<Term> operands;
      for (const int operand : each.operands) operands.push_back(terms[operand]);
      terms.push_back(is_idle_cast(port.formula, each) ? operands[0]
                                                       : term_of(each, operands, result));
      terms.back().text = cut(terms.back().text);
    }
    std::vector<std::string_view> values;
    for (size_t at = 0; at < terms.size(); ++at) {
      if (port.formula[at].kind == Instruction::store || at + 1 == terms.size())
        values.push_back(terms[at].text);
    }
    return fmt::to_string(fmt::join(values, "; "));
  }

 private:
  struct Term {
    std::string text;
    /// 1 for a sum, 2 for a product, and 3 for what never needs brackets.
    int binding = 3;

    std::string at_least(int wanted) const { return binding < wanted ? "(" + text + ")" : text; }
  };

  static Term call(std::string_view name, const std::vector<Term>& operands) {
    std::vector<std::string_view> texts;
    texts.reserve(operands.size());
    for (const Term& operand : operands) texts.push_back(operand.text);
    return {fmt::format("{}({})", name, fmt::join(texts, ", "))};
  }

  static Term apply(const Instruction& instruction, const std::vector<Term>& operands) {
    const auto infix = [&](char sign, int binding) {
      return Term{fmt::format("{} {} {}", operands[0].at_least(binding), sign,
                              operands[1].at_least(binding + 1)),
                  binding};
    };
    switch (instruction.op) {
      case Op::add:
        return infix('+', 1);
      case Op::subtract:
        return infix('-', 1);
      case Op::multiply:
        return infix('*', 2);
      case Op::divide:
        return infix('/', 2);
      case Op::cast:
        return call(name_of(instruction.dtype), operands);
      default:
        return call(expression::operator_of(instruction.op).name, operands);
    }
  }

  Term term_of(const Instruction& instruction, const std::vector<Term>& operands,
               const std::string& result) {
    switch (instruction.kind) {
      case Instruction::scalar:
        return {"s"};
      case Instruction::result:
        return {result};
      case Instruction::apply:
        return apply(instruction, operands);
      case Instruction::call:
        return call("functor", operands);
      case Instruction::fold:
        return call(name_of_fold(instruction.op), operands);
      case Instruction::locate:
      case Instruction::store:
        return operands[0];
      default:
        return {letter_of(ports_.accesses[instruction.source].buffer())};
    }
  }

  std::string letter_of(int buffer) {
    if (buffer == codegen::Start::positions) return "arange";
    constexpr std::string_view letters = "abcdefghijklmnopqr";
    const size_t number = letters_.try_emplace(buffer, letters_.size()).first->second;
    return number < letters.size() ? std::string(1, letters[number]) : fmt::format("x{}", number);
  }

  const Ports& ports_;
  std::map<int, size_t> letters_;
};

}  // namespace

std::string formula_of(const Step& step) {
  std::string text = step.template_name;
  const kernels::CoreDescription core = description_of(step);
  for (const auto& [name, word] : core.words) text += fmt::format(";{}={}", name, word);
  write_function(core.function.get(), text);
  for (const auto& [name, value] : step.problem.traits)
    text += fmt::format(";{}={}", name, value > 0 ? band_start(value) : value);
  write_accesses(step.ports, text);
  for (const Port& port : step.ports.inputs) write_port(port, text);
  for (const Port& port : step.ports.outputs) write_port(port, text);
  return support::fingerprint(text).substr(0, 8);
}

std::string spell_formula(const Step& step) {
  FormulaPrinter speller(step.ports);
  std::vector<std::string> inputs;
  for (const Port& port : step.ports.inputs) inputs.push_back(speller.spell(port, ""));
  std::string result = fmt::to_string(fmt::join(inputs, ", "));
  if (step.core) {
    const auto words = description_of(step).words;
    result = fmt::format("{}({})", words.contains("name") ? words.at("name") : step.template_name,
                         result);
  }
  std::vector<std::string> outputs;
  for (const Port& port : step.ports.outputs) {
    if (!port.formula.empty()) outputs.push_back(speller.spell(port, result));
  }
  return cut(fmt::to_string(fmt::join(outputs, "; ")));
}

int64_t band_start(int64_t size) {
  const int64_t octave = floor_power_of_two(size);
  return size < octave + octave / 2 ? octave : octave + octave / 2;
}

int64_t next_band(int64_t size) {
  return band_start(size) + std::max<int64_t>(floor_power_of_two(size) / 2, 1);
}

}  // namespace tilewright::planner
