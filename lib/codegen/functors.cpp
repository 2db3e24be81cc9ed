#include "codegen/functors.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "codegen/dialect.hpp"
#include "codegen/tokens.hpp"
#include "codegen/types.hpp"
#include "support/embedded.hpp"
#include "support/text.hpp"

namespace tilewright::codegen {

namespace {

/// Running off the end of a function is undefined, and compilers take that as licence.
std::string_view ending_for(const std::vector<Token>& body) {
  const bool returns = std::any_of(body.begin(), body.end(),
                                   [](const Token& token) { return token.text == "return"; });
  return returns ? "return 0;" : "#error the body has no return statement";
}

/// A pragma for each macro that the body changes.
std::string for_each_macro(const std::vector<Token>& body, std::string_view pragma) {
  std::string lines;
  for (size_t at = 2; at < body.size(); ++at) {
    if (body[at - 2].text == "#" && is_among(body[at - 1].text, " define undef ") &&
        body[at].kind == Token::word)
      lines += fmt::format("#pragma {}(\"{}\")\n", pragma, body[at].text);
  }
  return lines;
}

/// The body between its braces. Its macros end with it, since the kernel follows in the same file.
std::string enclosed(const std::string& body) {
  const std::vector<Token> tokens = tokenize(body);
  return fmt::format("{{\n{}#line 1 \"functor\"\n{}\n\n{}\n{}}}\n",
                     for_each_macro(tokens, "push_macro"), body, ending_for(tokens),
                     for_each_macro(tokens, "pop_macro"));
}

}  // namespace

std::string Functors::define(const expression::UserFunction& function,
                             std::span<const DType> dtypes, DType result) {
  std::vector<std::string> declarations;
  const auto declare = [&](const std::string& name, bool is_vector) {
    const std::string_view type = value_type(dtypes[declarations.size()]);
    declarations.push_back(is_vector ? fmt::format("global const {}* {}", type, to_opencl(name))
                                     : fmt::format("{} {}", type, to_opencl(name)));
  };
  for (const std::string& name : function.parameters) declare(name, false);
  for (const auto& [name, is_vector] : function.captures) declare(name, is_vector);

  const Definition wanted{
      std::string(result == boolean ? "bool" : value_type(result)),
      fmt::format("({}) {}", fmt::join(declarations, ", "), enclosed(to_opencl(function.body)))};
  const size_t index =
      std::find(definitions_.begin(), definitions_.end(), wanted) - definitions_.begin();
  if (index == definitions_.size()) definitions_.push_back(wanted);
  return fmt::format("tw_functor{}", index);
}

std::string Functors::source() const {
  if (definitions_.empty()) return "";
  std::string source(support::embedded_text(support::codegen_files(), "dialect.cl"));
  for (size_t index = 0; index < definitions_.size(); ++index) {
    source += fmt::format("\n#line 1 \"parameters\"\nstatic inline {} tw_functor{}{}",
                          definitions_[index].result_type, index, definitions_[index].rest);
  }
  return source + "#line 1 \"kernel\"\n";
}

std::string in_users_lines(std::string_view messages, std::string_view source) {
  constexpr std::string_view opening = "#line 1 \"";
  // For each line of the source, from 1: its place in the user's text, if it has one.
  std::vector<std::string> places{""};
  std::vector<std::string> files;
  int64_t next = 0;
  for (const std::string& line : support::split(source, '\n')) {
    places.push_back(next == 0 ? "" : fmt::format("{}:{}", files.back(), next++));
    if (!line.starts_with("#line")) continue;
    next = line.starts_with(opening) && line != "#line 1 \"kernel\"" ? 1 : 0;
    if (next == 1) files.push_back(line.substr(opening.size(), line.size() - opening.size() - 1));
  }
  std::vector<std::string> lines = support::split(messages, '\n');
  for (std::string& line : lines) {
    std::vector<std::string> parts = support::split(line, ':');
    const bool is_source = parts.size() > 3 &&
                           (parts[0] == "<kernel>" || parts[0].ends_with(".cl")) &&
                           std::ranges::count(files, parts[0]) == 0;
    const int64_t number = is_source ? support::parse_integer(parts[1]).value_or(0) : 0;
    if (number <= 0 || number >= std::ssize(places) || places[number].empty()) continue;
    line = fmt::format("{}:{}", places[number], fmt::join(parts.begin() + 2, parts.end(), ":"));
  }
  return fmt::to_string(fmt::join(lines, "\n"));
}

}  // namespace tilewright::codegen
