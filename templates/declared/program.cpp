#include "templates/declared/program.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "codegen/types.hpp"
#include "expression/elementwise.hpp"
#include "support/embedded.hpp"
#include "support/text.hpp"
#include "templates/declared/launches.hpp"
#include "templates/declared/operation.hpp"

namespace tilewright::kernels {
namespace {

using codegen::Port;
using Form = core::KernelForm::Parameter;

constexpr std::string_view copy_kernel = R"(
kernel void tw_copy{0}(global {1}* to, global const {1}* from, long count) {{
  if (get_global_id(0) < count) to[get_global_id(0)] = from[get_global_id(0)];
}}
)";

/// The type of an element that the user's kernel sees.
std::string element_type(const Declaration& declaration, DType dtype) {
  if (declaration.is_fused) return std::string(codegen::value_type(dtype));
  return std::string(dtype == float16 ? "half" : codegen::stored_type(dtype));
}

/// Frees the names of lanes.cl for the user, once the generated code is past.
std::string without_vocabulary() {
  constexpr std::string_view define = "#define ";
  std::string text = "#pragma OPENCL FP_CONTRACT ON\n#undef WIDTH\n";
  for (const std::string& line :
       support::split(support::embedded_text(support::codegen_files(), "lanes.cl"), '\n')) {
    if (!line.starts_with(define)) continue;
    const std::string rest = line.substr(define.size());
    text += fmt::format("#undef {}\n", rest.substr(0, rest.find_first_of(" (")));
  }
  return text;
}

/// The macro LOAD_name or STORE_name, and the function behind it.
std::string accessor(const DeclaredArgument& argument, const Port& port) {
  std::string typed;
  std::string indices;
  for (size_t axis = 0; axis < argument.shape.size(); ++axis) {
    typed += fmt::format(", index_t i{}", axis);
    indices += fmt::format(", i{}", axis);
  }
  if (argument.is_read()) {
    return fmt::format(R"(INLINE {0}_t {0}_one(PARAMETERS{1}) {{
  {0}_t value;
  {0}(ARGUMENTS{2}, 1, &value);
  return value;
}}
#define LOAD_{3}({4}) {0}_one(ARGUMENTS{2})
)",
                       port.name, typed, indices, argument.name,
                       indices.empty() ? "" : indices.substr(2));
  }
  return fmt::format(R"(INLINE void {0}_one(PARAMETERS{1}, {6} given) {{
  {0}_t value = given;
  {5}{0}(ARGUMENTS{2}, 1, &value);
}}
#define STORE_{3}({4}) {0}_one(ARGUMENTS{2}, value)
)",
                     port.name, typed, indices, argument.name, (indices + ", value").substr(2),
                     // What is fused after the kernel sees the value that would have been stored.
                     fmt::format("{0} bits;\n  ENCODE_{1}(1, &bits, &value);\n  "
                                 "DECODE_{1}(1, &value, &bits);\n  ",
                                 codegen::stored_type(port.dtype), codegen::encoding(port.dtype)),
                     port.dtype == boolean ? "bool" : port.name + "_t");
}

class Builder {
 public:
  Builder(const Declaration& declaration, const DeclaredVariant& variant,
          const Invocation& invocation, const Setting& setting)
      : declaration_(declaration),
        variant_(variant),
        ports_(invocation.ports),
        setting_(setting),
        operands_(operands_of(declaration)),
        bound_(declaration.arguments.size()) {
    program_.schedule = schedule_of(variant, setting);
    program_.source = fmt::format("// {}, variant {}\n", declaration.name, variant.name);
  }

  Program build() && {
    if (declaration_.is_fused) {
      bind_fused();
    } else {
      bind_plain();
    }
    std::vector<Launch>& launches = program_.schedule.launches;
    std::erase_if(launches, [](const Launch& launch) { return launch.groups == 0; });
    program_.schedule.writes_early = launches.size() > 1;

    // A program is checked only as it is compiled, so what it is checked for is part of its text.
    for (const core::KernelForm& form : program_.forms) {
      program_.source += "// " + form.kernel;
      for (const Form& each : form.parameters)
        program_.source += fmt::format(" {}:{}", static_cast<int>(each.space), each.type);
      program_.source += "\n";
    }
    if (setting_.device.has_float64)
      program_.source += "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n";
    // Candidates that differ only in their launches then share a program.
    const auto has = [&](std::string_view text) {
      return variant_.source.find(text) != std::string::npos;
    };
    for (const auto& [name, text] : macros_of(declaration_, variant_, setting_)) {
      if (has(name) || has("##")) program_.source += fmt::format("#define {} {}\n", name, text);
    }
    program_.source += variant_.source;
    return std::move(program_);
  }

 private:
  DType dtype_of(const DeclaredArgument& argument) const {
    return argument.dtype_in(setting_.problem.dtype);
  }

  const Port& operand_port(size_t at) const {
    return ports_.inputs[std::ranges::find(operands_, at) - operands_.begin()];
  }

  const Port& result_port(size_t at) const {
    return ports_.outputs[std::ranges::count_if(std::span(declaration_.arguments).first(at),
                                                &DeclaredArgument::is_result)];
  }

  Argument buffer_of(const Port& port) const {
    return {Argument::buffer, ports_.accesses[port.accesses.back()].buffer()};
  }

  Argument new_scratch(const DeclaredArgument& argument) {
    std::vector<int64_t>& sizes = program_.schedule.scratch_bytes;
    sizes.push_back(std::max<int64_t>(bytes_of(argument, setting_), 1));
    return {Argument::scratch, std::ssize(sizes) - 1};
  }

  Argument make_argument(size_t at) {
    const DeclaredArgument& argument = declaration_.arguments[at];
    const size_t bytes = size_of(expression::working_dtype(dtype_of(argument)));
    switch (argument.kind) {
      case DeclaredArgument::input:
        return buffer_of(operand_port(at));
      case DeclaredArgument::inout:
      case DeclaredArgument::output:
        return result_port(at).formula.empty() ? new_scratch(argument) : buffer_of(result_port(at));
      case DeclaredArgument::workspace:
        return new_scratch(argument);
      case DeclaredArgument::local:
        return {Argument::local, std::max<int64_t>(bytes_of(argument, setting_), 1)};
      case DeclaredArgument::scalar:
        break;
    }
    if (!argument.value) return {Argument::scalar, operand_port(at).formula.back().source, bytes};
    const uint64_t bits = expression::bits_of(value_of(argument, setting_), dtype_of(argument));
    return {Argument::constant, static_cast<int64_t>(bits), bytes};
  }

  /// The same for every launch that takes it.
  const Argument& argument_for(size_t at) {
    if (!bound_[at]) bound_[at] = make_argument(at);
    return *bound_[at];
  }

  Form form_of(const DeclaredArgument& argument) const {
    const DType dtype = dtype_of(argument);
    if (argument.kind == DeclaredArgument::scalar)
      return {argument.name, Form::value, std::string(codegen::value_type(dtype))};
    return {argument.name, argument.kind == DeclaredArgument::local ? Form::local : Form::global,
            std::string(dtype == float16 ? "half" : codegen::stored_type(dtype))};
  }

  void bind_plain() {
    std::vector<Launch>& launches = program_.schedule.launches;
    for (size_t number = 0; number < launches.size(); ++number) {
      core::KernelForm form{launches[number].kernel, variant_.where, {}};
      for (const size_t at : variant_.launches[number].arguments) {
        launches[number].arguments.push_back(argument_for(at));
        form.parameters.push_back(form_of(declaration_.arguments[at]));
      }
      program_.forms.push_back(std::move(form));
    }
    std::vector<Launch> copies;
    for (const size_t at : operands_) {
      if (declaration_.arguments[at].kind == DeclaredArgument::inout) start_inout(at, copies);
    }
    launches.insert(launches.begin(), copies.begin(), copies.end());
  }

  /// The kernels work on an inout's result, which starts as a copy unless it is the operand itself.
  void start_inout(size_t at, std::vector<Launch>& copies) {
    const DeclaredArgument& argument = declaration_.arguments[at];
    program_.source += fmt::format(copy_kernel, at, codegen::stored_type(dtype_of(argument)));
    const Argument from = buffer_of(operand_port(at));
    if (from == argument_for(at)) return;
    const int64_t count = core::count(shape_of(argument, setting_.problem.sizes));
    const int64_t group = std::min<int64_t>(setting_.device.max_group_size, 256);
    copies.push_back({fmt::format("tw_copy{}", at),
                      ceil_div(count, group),
                      group,
                      {argument_for(at), from, {Argument::constant, count}}});
  }

  /// Defines the accessors, and gives every kernel a variable for each size and other argument.
  std::string fill_holes(codegen::Generator& code, bool has_wide_sizes) {
    for (const auto& [name, value] : setting_.problem.sizes) {
      code.signature.add_to_kernel(has_wide_sizes ? "long" : "int", name,
                                   {Argument::constant, value, has_wide_sizes ? 8U : 4U});
    }
    std::string text;
    for (size_t at = 0; at < declaration_.arguments.size(); ++at) {
      const DeclaredArgument& argument = declaration_.arguments[at];
      if (argument.is_read() || argument.is_result()) {
        text += accessor(argument, argument.is_read() ? operand_port(at) : result_port(at));
        continue;
      }
      const Form form = form_of(argument);
      code.signature.add_to_kernel(
          form.space == Form::value
              ? form.type
              : fmt::format("{} {}*", form.space == Form::local ? "local" : "global", form.type),
          argument.name, argument_for(at));
    }
    return text + without_vocabulary();
  }

  void bind_fused() {
    const bool has_wide_sizes =
        ports_.need_wide_index() ||
        std::ranges::max(setting_.problem.sizes, {}, &core::Size::value).value > INT32_MAX / 2;
    const codegen::Fused fused = codegen::generate(
        ports_, [&](codegen::Generator& code) { return fill_holes(code, has_wide_sizes); },
        {.for_cpu = setting_.device.is_cpu, .quirks = setting_.device.quirks});
    program_.source += fused.functors + device_macros(setting_.device) + fused.source;
    program_.index_bytes = fused.index_bytes;
    program_.functors = fused.functors;
    for (Launch& launch : program_.schedule.launches) {
      launch.arguments = fused.arguments;
      program_.forms.push_back({launch.kernel, variant_.where, {}, fused.arguments.size()});
    }
  }

  const Declaration& declaration_;
  const DeclaredVariant& variant_;
  const codegen::Ports& ports_;
  const Setting& setting_;
  std::vector<size_t> operands_;
  std::vector<std::optional<Argument>> bound_;
  Program program_;
};

}  // namespace

std::vector<std::pair<std::string, std::string>> macros_of(const Declaration& declaration,
                                                           const DeclaredVariant& variant,
                                                           const Setting& setting) {
  const std::string type = "T";
  const bool is_taken =
      std::ranges::count(declaration.sizes, type) > 0 ||
      std::ranges::count(declaration.arguments, type, &DeclaredArgument::name) > 0 ||
      std::ranges::count(variant.parameters, type, &Parameter::name) > 0 ||
      variant.macros.contains(type);
  std::vector<std::pair<std::string, std::string>> macros;
  for (const Parameter& parameter : variant.parameters)
    macros.emplace_back(parameter.name, std::to_string(setting[parameter.name]));
  for (const auto& [name, value] : variant.macros)
    macros.emplace_back(name, std::to_string(evaluate(value, setting)));
  if (!is_taken) macros.emplace_back(type, element_type(declaration, setting.problem.dtype));
  return macros;
}

Program program_of(const Declaration& declaration, const DeclaredVariant& variant,
                   const Invocation& invocation, const Setting& setting) {
  return Builder(declaration, variant, invocation, setting).build();
}

}  // namespace tilewright::kernels
