#include "templates/declared/fingerprint.hpp"

#include <fmt/format.h>

#include "codegen/tokens.hpp"
#include "support/text.hpp"

namespace tilewright::kernels {
namespace {

/// Each run of spaces and comments becomes one space, or the end of a directive's line.
std::string bare_source(const std::string& source) {
  std::string unnamed;
  for (const std::string& line : support::split(source, '\n')) {
    if (!line.starts_with("#line 1 \"")) unnamed += "\n" + line;
  }
  std::string code;
  bool in_directive = false;
  for (const codegen::Token& token : codegen::tokenize(unnamed)) {
    const bool ends_line = in_directive && (!token.in_directive || token.text == "#");
    if (!token.lead.empty()) code += ends_line ? '\n' : ' ';
    code += token.text;
    in_directive = token.in_directive;
  }
  return code;
}

std::string spell(const Extents& extents) {
  std::string text;
  for (const IntegerExpression& extent : extents) text += extent.text() + ",";
  std::erase(text, ' ');
  return text;
}

}  // namespace

std::string fingerprint_of(const Declaration& declaration, const DeclaredVariant& variant) {
  std::string text = fmt::format("{} {};", declaration.is_fused, fmt::join(declaration.sizes, ","));
  // A profile leaves out the parameters that are at their defaults.
  Parameters defaults;
  for (const Parameter& each : variant.parameters) defaults[each.name] = each.default_value;
  for (const auto& [name, value] : defaults) text += fmt::format("{}={};", name, value);
  for (const auto& [name, value] : variant.macros) text += name + ":" + spell({value});
  for (const DeclaredLaunch& launch : variant.launches) {
    text += fmt::format("{}[{}][{}]", launch.kernel, spell(launch.items), spell(launch.group));
    for (const size_t at : launch.arguments) {
      const DeclaredArgument& argument = declaration.arguments[at];
      text += fmt::format("{} {} {}[{}]{};", argument.name, static_cast<int>(argument.kind),
                          argument.dtype ? name_of(*argument.dtype) : "T", spell(argument.shape),
                          argument.value ? spell({*argument.value}) : "");
    }
  }
  return support::fingerprint(text + bare_source(variant.source));
}

}  // namespace tilewright::kernels
