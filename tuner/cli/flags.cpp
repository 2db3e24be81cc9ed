#include "tuner/cli/flags.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "support/text.hpp"

namespace tilewright::tuner {
namespace {

constexpr const char* words_name = "words";

struct Flag {
  std::string name;
  /// What the help calls its value; empty if it takes none.
  std::string value{};
  /// Empty if the help leaves it out.
  std::string help{};
  bool repeats = false;
  std::string letter{};
};

std::vector<Flag> fixed_flags() {
  // clang-format off
  std::vector<Flag> flags{
      {"device", "D", "an index or part of a name; default: as the library chooses", false, "d"},
      {"template", "T,...", "templates, their families, or FILE.json for one of your own; default: the usual ones", true},
      {"dtype", "T,...", "default: float32, or the first that your template declares", true},
      {"precision", "P,...", "of float32 products: ieee, tf32x3 or tf32; default: ieee", true},
      {"pattern", "P,...", "of a template's access patterns, these alone;\n"
                           "default: all that the budget allows", true},
      {"shape", "AxBxC", "tune this shape alone; repeatable. It gives a template's sizes in order,\n"
                         "or by name as in A=64,B=32, and selects the templates that have them", true},
      {"workload", "FILE", "tune the steps that TILEWRIGHT_RECORD=FILE made a program record, or the\n"
                           "shapes of a CSV file; repeatable", true},
      {"layout", "row|column", "the terms that templates and shapes are given in"},
      {"fresh", "", "compete with the untuned choices; other profiles than the output only\n"
                    "suggest candidates"},
      {"budget", "90s|5m|1h", "the time to take; default: 5m"},
      {"jobs", "N", "processes that compile; default: one for each core"},
      {"seed", "N", "for the search and the default shapes; default: 0"},
      {"output", "FILE", "the profile to update; default: one in the user's folder"},
      {"json", "FILE", "ISAAC's name for --output", false, "j"},
      {"report", "FILE.html", "write a page that shows what the tuning gained"},
      {"t4", "FILE.json", "write every measurement, in the T4 results format"},
      {"all", "", "for check with no file: every dtype, vector width and reduction"},
      {"no-mpi", "", "under mpirun or srun, let each rank tune alone"},
      {"format", "text|json", "how standard output is written"},
      {"help", "", "show this help", false, "h"},
      {"job-number", "N"}};
  // clang-format on
  for (const DType dtype : tunable_dtypes) flags.push_back({std::string(name_of(dtype))});
  return flags;
}

/// As in "-d, --device".
std::string spellings_of(const Flag& flag) {
  return flag.letter.empty() ? "--" + flag.name : fmt::format("-{}, --{}", flag.letter, flag.name);
}

void add_to(CLI::App& parser, const Flag& flag) {
  if (flag.value.empty()) {
    parser.add_flag(spellings_of(flag))->disable_flag_override();
  } else {
    parser.add_option(spellings_of(flag))->type_name(flag.value)->take_all();
  }
}

void check_values(const CLI::App& parser, const Flag& flag, const Texts& values) {
  if (values.size() > 1 && !flag.repeats)
    throw UsageError(fmt::format("--{} cannot be given more than once", flag.name));
  // CLI11 takes whatever follows for the value.
  for (const std::string& value : values) {
    if (value.starts_with('-') &&
        parser.get_option_no_throw(value.substr(0, value.find('='))) != nullptr)
      throw UsageError(fmt::format("--{} lacks its value, before {}", flag.name, value));
  }
}

}  // namespace

std::vector<const Template*> flag_templates(const Registry& templates) {
  const std::vector<Flag> taken = fixed_flags();
  std::vector<const Template*> all = templates.all();
  std::erase_if(all, [&](const Template* tmpl) {
    return tmpl->name == words_name || std::ranges::count(taken, tmpl->name, &Flag::name) > 0;
  });
  return all;
}

std::string describe_flags() {
  std::string text;
  for (const Flag& flag : fixed_flags()) {
    if (flag.help.empty()) continue;
    std::string heading = fmt::format("{} {}", spellings_of(flag), flag.value);
    for (const std::string& line : support::split(flag.help, '\n')) {
      text += fmt::format("  {:<22}{}\n", heading, line);
      heading.clear();
    }
  }
  return text;
}

Flags::Flags(const Texts& arguments, const Registry& templates) {
  std::vector<Flag> flags = fixed_flags();
  for (const Template* tmpl : flag_templates(templates)) flags.push_back({tmpl->name});
  CLI::App parser;
  parser.set_help_flag();
  parser.allow_windows_style_options(false);  // A path may start with a slash.
  parser.allow_extras();
  for (const Flag& flag : flags) add_to(parser, flag);
  try {
    parser.parse(Texts(arguments.rbegin(), arguments.rend()));
  } catch (const CLI::ParseError& error) {
    throw UsageError(error.what());
  }
  for (const Flag& flag : flags) {
    const Texts& values = parser.get_option("--" + flag.name)->results();
    check_values(parser, flag, values);
    if (!values.empty()) given_[flag.name] = values;
  }
  bool is_past_flags = false;
  for (const std::string& word : parser.remaining()) {
    if (is_past_flags || word.size() < 2 || !word.starts_with('-')) {
      given_[words_name].push_back(word);
    } else if (word == "--") {
      is_past_flags = true;
    } else {
      throw UsageError(fmt::format("unrecognised option '{}'", word));
    }
  }
}

Texts Flags::list(const char* name) const {
  Texts values;
  for (const std::string& given : repeated(name)) {
    for (std::string& value : support::split(given, ',')) values.push_back(std::move(value));
  }
  return values;
}

std::optional<int64_t> Flags::integer(const char* name, int64_t lowest, int64_t highest) const {
  if (!has(name)) return std::nullopt;
  const auto value = support::parse_integer(text(name));
  if (value && *value >= lowest && *value <= highest) return value;
  throw UsageError(fmt::format("--{} takes a whole number from {} to {}, not '{}'", name, lowest,
                               highest, text(name)));
}

bool Flags::chooses(const char* name, std::string_view usual, std::string_view other) const {
  if (!has(name) || text(name) == usual || text(name) == other) return text(name) == other;
  throw UsageError(fmt::format("--{} takes {} or {}, not '{}'", name, usual, other, text(name)));
}

}  // namespace tilewright::tuner
