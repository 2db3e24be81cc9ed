#include "tuner/cli/options.hpp"

#include <algorithm>
#include <charconv>
#include <map>
#include <sstream>

#include <fmt/format.h>

#include "support/text.hpp"
#include "templates/declared/operation.hpp"
#include "tuner/cli/flags.hpp"
#include "tuner/cli/shape_flag.hpp"

namespace tilewright::tuner {
namespace {

constexpr std::string_view usage =
    R"(Finds the fastest kernel parameters for a device, and writes them to a profile.

  tune [OPTIONS]              tune, and write the profile that programs then pick up
  tune devices                list the OpenCL devices
  tune show FILE              say what a profile holds
  tune check [--all]          test that the device gives right results
  tune check FILE             validate a profile, and verify its kernels on the device
  tune explain --template T --shape S
                              show the parameters chosen, and where they come from
  tune merge FILE... --output FILE
                              join profiles of one device that were made apart
  tune compile --workload FILE [--output FOLDER]
                              compile a recorded program's kernels ahead
  tune new NAME               write a declaration and a kernel to start a template from

A tuning that was stopped goes on when the same command is run again. Under mpirun or srun, the
ranks share one search.
)";

double parse_budget(const std::string& text) {
  double amount = 0;
  const auto [rest, error] = std::from_chars(text.data(), text.data() + text.size(), amount);
  const std::map<std::string, double> units{{"", 1}, {"s", 1}, {"m", 60}, {"h", 3600}};
  const auto unit = units.find(rest);
  if (error == std::errc{} && unit != units.end() && amount > 0 && amount < 1e9)
    return amount * unit->second;
  throw UsageError(fmt::format("--budget takes a time such as 90s, 5m or 1h, not '{}'", text));
}

bool names_a_file(const std::string& name) { return support::lower_case(name).ends_with(".json"); }

const Template& template_from(const std::string& file, const Registry& templates) {
  for (const Template* tmpl : templates.all()) {
    if (tmpl->declaration && tmpl->declaration->text.origin == file) return *tmpl;
  }
  throw UsageError(fmt::format("the declaration {} has not been read", file));
}

void add_declared(Registry& templates, const kernels::DeclarationText& text) {
  Template tmpl = kernels::template_of(kernels::parse_declaration(text));
  if (templates.find(tmpl.name) != nullptr)
    throw ValueError(
        fmt::format("{}: another template is named {} already", text.origin, tmpl.name));
  templates.add(std::move(tmpl));
}

Filter parse_selection(const Flags& flags, const Registry& templates, bool tunes) {
  Filter chosen;
  for (const std::string& name : flags.list("template")) {
    if (names_a_file(name)) {
      index_in(chosen.templates, &template_from(name, templates));
      continue;
    }
    for (const Template* each : templates_named(name, templates)) index_in(chosen.templates, each);
  }
  for (const Template* each : flag_templates(templates)) {
    if (flags.has(each->name)) index_in(chosen.templates, each);
  }
  const bool has_built_in =
      chosen.templates.empty() ||
      std::ranges::count(chosen.templates, nullptr, &Template::declaration) > 0;
  for (const std::string& name : flags.list("dtype")) {
    index_in(chosen.dtypes, parse_dtype(name));
    if (tunes && has_built_in && !is_tunable(parse_dtype(name))) {
      throw UsageError(fmt::format("{} cannot be tuned; floats and integers can", name));
    }
  }
  for (const DType dtype : tunable_dtypes) {
    if (flags.has(name_of(dtype))) index_in(chosen.dtypes, dtype);
  }
  for (const std::string& name : flags.list("precision"))
    index_in(chosen.precisions, parse_precision(name));
  for (const std::string& name : flags.list("pattern")) {
    const auto has_it = [&](const Template* tmpl) { return tmpl->find_pattern(name) != nullptr; };
    if (std::ranges::none_of(chosen.templates.empty() ? templates.all() : chosen.templates, has_it))
      throw UsageError(fmt::format("none of the templates has the pattern '{}'", name));
    index_in(chosen.patterns, name);
  }
  chosen.by_columns = flags.chooses("layout", "row", "column");
  return chosen;
}

std::vector<Task> parse_tasks(const Registry& templates, const Filter& chosen,
                              const Texts& shapes) {
  const bool named = !chosen.templates.empty();
  Texts unused = shapes;
  std::vector<Task> tasks;
  for (const DType dtype : chosen.dtypes.empty() ? std::vector{float32} : chosen.dtypes) {
    for (const Template* tmpl : named ? chosen.templates : templates.all()) {
      if (!named && (tmpl->lacks_typical_use || (tmpl->needs_naming && !shapes.empty()))) continue;
      if (tmpl->needs_floats && !is_floating(dtype)) {
        if (!named) continue;
        throw UsageError(fmt::format("{} is tuned and checked on floats, not on {}", tmpl->name,
                                     name_of(dtype)));
      }
      Task task{chosen.row_major(*tmpl, templates), dtype, {}, shapes.empty()};
      if (tmpl->declaration) {
        if (chosen.dtypes.empty()) task.dtype = tmpl->declaration->dtypes.front();
        kernels::check_dtype(*tmpl->declaration, task.dtype);
      }
      for (const std::string& text : shapes) {
        const std::optional<Sizes> sizes = parse_shape(text, *tmpl);
        if (!sizes) continue;
        index_in(task.shapes, chosen.row_major(*tmpl, *sizes));
        std::erase(unused, text);
      }
      if (task.is_broad || !task.shapes.empty()) {
        tasks.push_back(std::move(task));
      } else if (named) {
        throw UsageError(fmt::format("no --shape fits {}, whose sizes are {}", tmpl->name,
                                     fmt::join(tmpl->size_names(), ", ")));
      }
    }
  }
  if (!unused.empty())
    throw UsageError(fmt::format("shape {} fits none of the templates", unused.front()));
  return tasks;
}

/// Each task once for each of its template's patterns, with those of its shapes that can have it.
std::vector<Task> with_patterns(const std::vector<Task>& tasks, const Filter& chosen) {
  std::vector<Task> all;
  for (const Task& whole : tasks) {
    for (const std::string& pattern : whole.tmpl->pattern_names()) {
      Task task = whole;
      task.pattern = pattern;
      std::erase_if(task.shapes, [&](const Sizes& sizes) {
        return !contains(task.tmpl->pattern_names(sizes), pattern);
      });
      if (chosen.lets_through(pattern) && (task.is_broad || !task.shapes.empty()))
        all.push_back(std::move(task));
    }
  }
  if (all.empty()) throw UsageError("no --shape can have that --pattern");
  return all;
}

/// Each float32 product once for each precision that was named. Other tasks have none.
std::vector<Task> with_precisions(const std::vector<Task>& tasks,
                                  const std::vector<Precision>& named) {
  const std::vector usual{Precision::ieee};
  if (named.empty() || named == usual) return tasks;
  if (std::none_of(tasks.begin(), tasks.end(),
                   [](const Task& task) { return task.has_precision(); }))
    throw UsageError("--precision applies only to float32 products, and none is asked for");
  std::vector<Task> all;
  for (const Task& task : tasks) {
    for (const Precision precision : task.has_precision() ? named : usual) {
      all.push_back(task);
      all.back().precision = precision;
    }
  }
  return all;
}

void parse_files(const Flags& flags, Options& options) {
  if (flags.has("output") && flags.has("json"))
    throw UsageError("--json is another name for --output; give one");
  const auto file = [&](const char* name) {
    if (flags.has(name) && flags.text(name).empty())
      throw UsageError(fmt::format("--{} takes a file's name, not ''", name));
    return flags.text(name);
  };
  options.file = file(flags.has("json") ? "json" : "output");
  options.report = file("report");
  options.t4 = file("t4");
  options.workloads = flags.repeated("workload");
  if (flags.has("workload") && flags.has("shape"))
    throw UsageError("give the shapes either with --shape or in a --workload");
}

void parse_command(const Flags& flags, Options& options) {
  const Texts words = flags.repeated("words");
  if (words.empty()) return;
  const std::map<std::string, Command> commands{
      {"devices", Command::devices}, {"show", Command::show},      {"check", Command::check},
      {"explain", Command::explain}, {"merge", Command::merge},    {"worker", Command::worker},
      {"new", Command::create},      {"compile", Command::compile}};
  const auto found = commands.find(words[0]);
  if (found == commands.end()) {
    throw UsageError(fmt::format(
        "unknown command '{}'; there are devices, show, check, explain, merge, compile and new",
        words[0]));
  }
  options.command = found->second;
  if (flags.has("report") || flags.has("t4"))
    throw UsageError(fmt::format("--report and --t4 belong to a tuning, not to {}", words[0]));
  if (options.command == Command::merge) {
    options.inputs.assign(words.begin() + 1, words.end());
    if (options.inputs.empty() || options.file.empty())
      throw UsageError("merge takes the files to join, and an --output");
    return;
  }
  if (options.command == Command::create) {
    if (words.size() != 2 || !kernels::is_name(words[1]) || !options.file.empty())
      throw UsageError("new takes just a name, of letters, digits and underscores");
    options.file = words[1];
    return;
  }
  if (options.command == Command::check && words.size() == 1 && options.file.empty()) return;
  const bool takes_file = options.command == Command::show || options.command == Command::check;
  if (words.size() != (takes_file ? 2 : 1))
    throw UsageError(fmt::format("{} takes {}", words[0], takes_file ? "one file" : "no file"));
  if (takes_file) options.file = words[1];
  if (options.command == Command::explain && !flags.has("shape") && !flags.has("workload"))
    throw UsageError("explain needs a --shape or a --workload");
  if (options.command == Command::compile && !flags.has("workload"))
    throw UsageError("compile needs a --workload");
}

}  // namespace

const Template* Filter::row_major(const Template& tmpl, const Registry& known) const {
  const std::string& twin = tmpl.column_major.name;
  return by_columns && !twin.empty() ? &known.at(twin) : &tmpl;
}

Sizes Filter::row_major(const Template& tmpl, Sizes sizes) const {
  const Texts& swapped = tmpl.column_major.swapped;
  if (!by_columns || swapped.empty()) return sizes;
  const int64_t first = sizes[swapped.front()];
  sizes.set(swapped.front(), sizes[swapped.back()]);
  sizes.set(swapped.back(), first);
  return sizes;
}

Preamble parse_preamble(const Texts& arguments, const Registry& templates) {
  const Flags flags(arguments, templates);
  Preamble preamble{{}, !flags.has("words") && !flags.has("help") && !flags.has("no-mpi")};
  for (const std::string& name : flags.list("template")) {
    if (names_a_file(name)) index_in(preamble.files, name);
  }
  if (!flags.has("help")) preamble.workloads = flags.repeated("workload");
  return preamble;
}

Options parse_options(const Texts& arguments, const Registry& templates,
                      const Declarations& declarations) {
  const Flags flags(arguments, templates);
  Options options;
  options.templates = templates;
  for (const kernels::DeclarationText& text : declarations) add_declared(options.templates, text);
  if (flags.has("help")) {
    options.command = Command::help;
    return options;
  }
  parse_files(flags, options);
  parse_command(flags, options);
  options.device = flags.text("device");
  if (flags.has("budget")) options.budget = parse_budget(flags.text("budget"));
  options.jobs = flags.integer("jobs", 1, 256);
  options.arguments = arguments;
  options.job = flags.integer("job-number", 0, 255);
  options.seed = flags.integer("seed", 0, std::numeric_limits<int64_t>::max()).value_or(0);
  options.prints_json = flags.chooses("format", "text", "json");
  options.is_fresh = flags.has("fresh");
  const Texts shapes = split_shapes(flags.repeated("shape"));
  options.checks_all = flags.has("all");
  if (options.checks_all && (options.command != Command::check || !options.file.empty()))
    throw UsageError("--all belongs to check with no file");
  try {
    const Filter& chosen = options.selection =
        parse_selection(flags, options.templates, options.command == Command::tune);
    if (options.workloads.empty())
      options.tasks = with_precisions(
          with_patterns(parse_tasks(options.templates, chosen, shapes), chosen), chosen.precisions);
  } catch (const Error& error) {
    throw UsageError(error.what());
  }
  return options;
}

std::string purpose_of(const Options& options) {
  const Filter& chosen = options.selection;
  std::string text = fmt::format("{}\n{}\n{} {} {} {}\n{}", options.file,
                                 fmt::join(options.workloads, "\n"), options.budget, options.seed,
                                 options.is_fresh, chosen.by_columns, describe(options.tasks));
  for (const Template* tmpl : chosen.templates) text += tmpl->name;
  for (const DType dtype : chosen.dtypes) text += name_of(dtype);
  for (const Precision precision : chosen.precisions) text += name_of(precision);
  for (const std::string& pattern : chosen.patterns) text += pattern;
  return text;
}

std::string help_text(const Registry& templates) {
  std::ostringstream text;
  text << usage << "\nOptions:\n" << describe_flags();
  text << "\nTemplates, and their sizes in order:\n";
  for (const Template* tmpl : templates.all()) {
    Texts sizes;
    for (const kernels::SizeInfo& size : tmpl->sizes)
      sizes.push_back(size.is_batch ? fmt::format("[{}]", size.name) : size.name);
    text << fmt::format(
        "  {:<20}{}{}{}\n", tmpl->name + ' ', fmt::join(sizes, " "),
        tmpl->family == tmpl->name ? "" : fmt::format("; of the family {}", tmpl->family),
        tmpl->exercise.patterns.empty()
            ? ""
            : fmt::format("; patterns {}", fmt::join(tmpl->pattern_names(), ", ")));
  }
  text << "Each template and dtype is also a flag, as in --float32.\n";
  return text.str();
}

}  // namespace tilewright::tuner
