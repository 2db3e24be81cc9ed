// From JSON to a Declaration.
#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/format.h>
#include <tilewright/error.hpp>

#include "core/element.hpp"
#include "core/layout.hpp"
#include "core/npy.hpp"
#include "kernel/declaration.hpp"
#include "support/files.hpp"
#include "support/json.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace tilewright::kernels {
namespace {

using Place = support::Place<ValueError>;
using Names = std::vector<std::string>;

constexpr size_t max_sizes = 16;
constexpr size_t max_arguments = 64;
constexpr size_t max_variants = 32;
constexpr size_t max_parameters = 64;
constexpr size_t max_values = 4096;
constexpr size_t max_constraints = 256;
constexpr size_t max_launches = 32;
constexpr size_t max_sources = 32;
constexpr size_t max_shapes = 256;
constexpr size_t max_source_bytes = 4 << 20;
constexpr size_t max_bytes_of_files = 64 << 20;

/// The keys that say what an argument is, in the order of DeclaredArgument::Kind.
constexpr std::array<const char*, 6> kind_keys{"input",     "inout", "output",
                                               "workspace", "local", "scalar"};

std::vector<Place> some_items(const Place& place, size_t most) {
  std::vector<Place> items = place.items(most);
  if (items.empty()) place.fail("the list is empty");
  return items;
}

/// Checks a name, and adds it to those that are `taken`.
std::string new_name(const Place& place, std::string name, Names& taken) {
  if (!is_name(name))
    place.fail(fmt::format("\"{}\" is no name; use letters, digits and underscores", name));
  if (std::ranges::count(taken, name) > 0)
    place.fail(fmt::format("the name \"{}\" is taken", name));
  return taken.emplace_back(std::move(name));
}

DType read_dtype(const Place& place) {
  try {
    return parse_dtype(place.text());
  } catch (const TypeError& error) {
    place.fail(error.what());
  }
}

void check_names(const IntegerExpression& expression, const Names& known,
                 std::string_view in = "") {
  for (const std::string& name : expression.names()) {
    if (std::ranges::count(known, name) > 0) continue;
    expression.fail(
        fmt::format("has the unknown name '{}'{}; there are {}", name, in, fmt::join(known, ", ")));
  }
}

Scalar read_number(const Place& place, std::optional<DType> dtype) {
  const double number = place.number();
  const bool is_whole = number == std::floor(number) && std::abs(number) <= max_integer;
  if (dtype && is_integer(*dtype) && !(is_whole && core::fits(number, *dtype)))
    place.fail(fmt::format("{} is no {}", number, name_of(*dtype)));
  return is_whole ? Scalar(static_cast<int64_t>(number)) : Scalar(number);
}

Parameter read_values(const Place& place, std::string name) {
  std::vector<int64_t> values;
  for (const Place& item : some_items(place, max_values))
    values.push_back(item.integer(-max_integer, max_integer));
  const int64_t first = values.front();
  std::ranges::sort(values);
  if (const auto twice = std::ranges::adjacent_find(values); twice != values.end())
    place.fail(fmt::format("the value {} stands twice", *twice));
  return {{std::move(name), "", first, values.front(), values.back(), values}};
}

DeclaredParameter read_parameter(const Place& place, std::string name) {
  if (!place.is_object()) return {read_values(place, std::move(name))};
  place.allow_only({"values", "range", "meaning"});
  DeclaredParameter parameter{read_values(place["values"], std::move(name)), place.has("range")};
  if (place.has("meaning")) parameter.meaning = place["meaning"].text();
  if (!parameter.has_range) return parameter;
  const std::vector<Place> bounds = place["range"].items(2);
  if (bounds.size() != 2) place["range"].fail("expected [lowest, highest]");
  parameter.minimum = bounds[0].integer(-max_integer, parameter.minimum);
  parameter.maximum = bounds[1].integer(parameter.maximum, max_integer);
  return parameter;
}

/// The number of the first line with an `#include`; 0 if there is none.
size_t find_include(const std::string& source) {
  size_t number = 0;
  for (std::string& line : support::split(source, '\n')) {
    ++number;
    std::erase_if(line, [](char c) { return c == ' ' || c == '\t'; });
    if (line.starts_with("#include")) return number;
  }
  return 0;
}

class Reader {
 public:
  Reader(std::string origin, std::string json, FileReader read_file)
      : declared_{{std::move(origin), std::move(json)}}, read_file_(std::move(read_file)) {}

  Declaration read() && {
    const DeclarationText& text = declared_.text;
    const support::Json json = support::parse_json<ValueError>(text.json, text.origin);
    const Place top(json, text.origin);
    if (const int64_t format = top["format"].integer(1, max_integer); format != 1)
      top["format"].fail(fmt::format("format {} needs a later release; this one reads 1", format));
    top.allow_only({"$schema", "format", "name", "description", "sizes", "dtypes", "definitions",
                    "arguments", "shapes", "fused", "variants", "reference", "tolerance"});
    read_interface(top);
    read_variants(top);
    read_tuning(top);

    std::string all = json.dump();
    for (const auto& [name, bytes] : text.files) all += support::fingerprint(bytes);
    declared_.identity = support::fingerprint(all);
    return std::move(declared_);
  }

 private:
  IntegerExpression read_expression(const Place& place) const {
    return {
        place.is_text() ? place.text() : std::to_string(place.integer(-max_integer, max_integer)),
        place.where(), definitions_};
  }

  Extents read_extents(const std::vector<Place>& places) const {
    Extents extents;
    for (const Place& place : places) extents.push_back(read_expression(place));
    return extents;
  }

  /// Each may use those before it.
  void read_definitions(const Place& place) {
    Names taken = declared_.sizes;
    for (const std::string& key : place.keys())
      definitions_.emplace(new_name(place, key, taken), read_expression(place[key]).text());
  }

  void read_interface(const Place& top) {
    Names none;
    declared_.name = new_name(top["name"], top["name"].text(), none);
    declared_.is_fused = top.has("fused") && top["fused"].boolean();
    for (const Place& size : some_items(top["sizes"], max_sizes))
      new_name(size, size.text(), declared_.sizes);
    declared_.dtypes = {float32};
    if (top.has("dtypes")) {
      declared_.dtypes.clear();
      for (const Place& dtype : some_items(top["dtypes"], max_arguments))
        declared_.dtypes.push_back(read_dtype(dtype));
    }
    if (top.has("definitions")) read_definitions(top["definitions"]);
    for (const Place& argument : top["arguments"].items(max_arguments))
      declared_.arguments.push_back(read_argument(argument));
    if (std::ranges::none_of(declared_.arguments, &DeclaredArgument::is_result))
      top["arguments"].fail("there must be an output or an inout");
  }

  DeclaredArgument read_argument(const Place& place) {
    const auto is_there = [&](const char* key) { return place.has(key); };
    if (std::ranges::count_if(kind_keys, is_there) != 1)
      place.fail(fmt::format("an argument has just one of {}", fmt::join(kind_keys, ", ")));
    const auto* key = std::ranges::find_if(kind_keys, is_there);
    DeclaredArgument argument{new_name(place["name"], place["name"].text(), argument_names_),
                              static_cast<DeclaredArgument::Kind>(key - kind_keys.begin())};
    if (argument.kind == DeclaredArgument::scalar) {
      read_scalar(place, argument);
    } else {
      read_array(place, *key, argument);
    }
    // A call names sizes and scalars alike, and a fused kernel has a variable for each.
    if (std::ranges::count(declared_.sizes, argument.name) > 0 &&
        (declared_.is_fused || !argument.value))
      place["name"].fail(fmt::format("the name \"{}\" is taken by a size", argument.name));
    return argument;
  }

  void read_scalar(const Place& place, DeclaredArgument& argument) const {
    place.allow_only({"name", "scalar", "value", "example"});
    if (place["scalar"].text() != "T") argument.dtype = read_dtype(place["scalar"]);
    if (place.has("value") && place.has("example"))
      place.fail("a scalar with a \"value\" is computed, and has no \"example\"");
    if (place.has("value")) argument.value = read_expression(place["value"]);
    if (place.has("example")) argument.example = read_number(place["example"], argument.dtype);
  }

  void read_array(const Place& place, const char* key, DeclaredArgument& argument) {
    if (argument.is_read()) {
      place.allow_only({"name", key, "dtype", "range", "data"});
    } else {
      place.allow_only({"name", key, "dtype"});
    }
    if (declared_.is_fused && argument.kind == DeclaredArgument::inout)
      place.fail("a fused kernel has no inout; declare an input and an output");
    if (place.has("dtype")) argument.dtype = read_dtype(place["dtype"]);
    argument.shape = read_extents(place[key].items(max_rank));
    if (argument.is_read() || argument.is_result()) {
      for (const IntegerExpression& extent : argument.shape) check_names(extent, declared_.sizes);
    } else {
      argument.is_widened = declared_.is_fused;
    }
    if (place.has("range") && place.has("data")) place.fail("give a \"range\" or \"data\"");
    if (place.has("range")) argument.filling.range = read_range(place["range"]);
    if (place.has("data")) argument.filling.data = read_data(place["data"]);
  }

  /// A bound is a number, or an expression of the sizes.
  std::function<Bounds(const Sizes&)> read_range(const Place& place) const {
    std::vector<std::function<double(const Sizes&)>> bounds;
    for (const Place& bound : place.items(2)) {
      if (!bound.is_text()) {
        bounds.emplace_back([number = bound.number()](const Sizes&) { return number; });
        continue;
      }
      const IntegerExpression expression = read_expression(bound);
      check_names(expression, declared_.sizes);
      bounds.emplace_back([=](const Sizes& sizes) { return evaluate(expression, sizes); });
    }
    if (bounds.size() != 2) place.fail("expected [lowest, highest]");
    return [bounds, where = place.where()](const Sizes& sizes) {
      const Bounds range{bounds[0](sizes), bounds[1](sizes)};
      if (range.lowest <= range.highest) return range;
      throw ValueError(
          fmt::format("{}: the range from {} to {} is empty", where, range.lowest, range.highest));
    };
  }

  std::shared_ptr<const std::vector<double>> read_data(const Place& place) {
    const std::string& bytes = file(place);
    try {
      return std::make_shared<const std::vector<double>>(core::parse_npy(bytes));
    } catch (const ValueError& error) {
      place.fail(fmt::format("cannot use {}: {}", place.text(), error.what()));
    }
  }

  const std::string& file(const Place& place) {
    const std::string name = place.text();
    std::map<std::string, std::string>& files = declared_.text.files;
    try {
      if (!files.contains(name)) files.emplace(name, read_file_(name));
    } catch (const Error& error) {
      place.fail(error.what());
    }
    bytes_of_files_ += files.at(name).size();
    if (bytes_of_files_ > max_bytes_of_files)
      place.fail(fmt::format("the files have more than {} MiB in all", max_bytes_of_files >> 20));
    return files.at(name);
  }

  std::string read_source(const Place& place) {
    std::string source;
    for (const Place& each :
         place.is_text() ? std::vector{place} : some_items(place, max_sources)) {
      std::string text = support::to_utf8(file(each));
      if (text.find("\r\n") != std::string::npos) std::erase(text, '\r');
      if (source.size() + text.size() > max_source_bytes)
        each.fail(fmt::format("the source has more than {} MiB", max_source_bytes >> 20));
      if (const size_t line = find_include(text); line != 0) {
        each.fail(fmt::format("{}:{} has an #include; list that file in \"source\" instead",
                              each.text(), line));
      }
      source += fmt::format("#line 1 {}\n{}\n", support::Json(each.text()).dump(), text);
    }
    return source;
  }

  void read_variants(const Place& top) {
    Names names{"reference"};
    for (const Place& place : some_items(top["variants"], max_variants)) {
      place.allow_only(
          {"name", "source", "parameters", "macros", "constraints", "local_bytes", "launches"});
      declared_.variants.push_back(
          read_variant(place, new_name(place["name"], place["name"].text(), names)));
    }
    if (!top.has("reference")) return;
    top["reference"].allow_only({"source", "macros", "launches"});
    declared_.reference = read_variant(top["reference"], names.front());
  }

  DeclaredVariant read_variant(const Place& place, std::string name) {
    DeclaredVariant variant{std::move(name), place.where(), read_source(place["source"])};
    Names known = declared_.sizes;
    if (place.has("parameters")) {
      const Place parameters = place["parameters"];
      if (parameters.keys().size() > max_parameters)
        parameters.fail(fmt::format("there are more than {} parameters", max_parameters));
      for (const std::string& key : parameters.keys()) {
        if (std::ranges::count(argument_names_, key) > 0)
          parameters.fail(fmt::format("the name \"{}\" is taken by an argument", key));
        if (definitions_.contains(key))
          parameters.fail(fmt::format("the name \"{}\" is taken by a definition", key));
        variant.parameters.push_back(
            read_parameter(parameters[key], new_name(parameters, key, known)));
      }
    }
    for (std::string& property : device_property_names()) known.push_back(std::move(property));
    if (place.has("macros")) read_macros(place["macros"], known, variant);
    if (place.has("local_bytes"))
      check_names(variant.local_bytes.emplace(read_expression(place["local_bytes"])), known);
    if (place.has("constraints")) {
      for (const Place& each : place["constraints"].items(max_constraints))
        variant.constraints.push_back(read_constraint(each, known));
    }
    for (const Place& each : some_items(place["launches"], max_launches))
      variant.launches.push_back(read_launch(each, known));
    check_arguments(place, variant, known);
    return variant;
  }

  void read_macros(const Place& place, const Names& known, DeclaredVariant& variant) const {
    Names taken = declared_.is_fused ? declared_.sizes : Names();
    for (const Parameter& parameter : variant.parameters) taken.push_back(parameter.name);
    for (const std::string& key : place.keys()) {
      const IntegerExpression value = read_expression(place[key]);
      check_names(value, known);
      variant.macros.emplace(new_name(place, key, taken), value);
    }
  }

  DeclaredConstraint read_constraint(const Place& place, const Names& known) const {
    if (!place.is_text()) place.allow_only({"holds", "reason"});
    const IntegerExpression holds = read_expression(place.is_text() ? place : place["holds"]);
    check_names(holds, known);
    const bool has_reason = !place.is_text() && place.has("reason");
    return {holds, has_reason ? place["reason"].text() : holds.text() + " must hold"};
  }

  DeclaredLaunch read_launch(const Place& place, const Names& known) const {
    place.allow_only({"kernel", "items", "group", "arguments"});
    Names none;
    DeclaredLaunch launch{new_name(place["kernel"], place["kernel"].text(), none),
                          read_extents(some_items(place["items"], 3)),
                          read_extents(some_items(place["group"], 3)),
                          {}};
    if (launch.group.size() != launch.items.size())
      place["group"].fail(fmt::format("expected {} extents, as in \"items\"", launch.items.size()));
    for (const Extents* extents : {&launch.items, &launch.group}) {
      for (const IntegerExpression& extent : *extents) check_names(extent, known);
    }
    if (!place.has("arguments")) {
      for (size_t at = 0; at < argument_names_.size(); ++at) launch.arguments.push_back(at);
      return launch;
    }
    if (declared_.is_fused)
      place["arguments"].fail("a fused kernel takes KERNEL_PARAMETERS, and no list of its own");
    for (const Place& name : place["arguments"].items(max_arguments)) {
      const auto found = std::ranges::find(argument_names_, name.text());
      if (found == argument_names_.end()) {
        name.fail(fmt::format("the argument \"{}\" is unknown; there are {}", name.text(),
                              fmt::join(argument_names_, ", ")));
      }
      launch.arguments.push_back(found - argument_names_.begin());
    }
    return launch;
  }

  /// An argument may name the parameters of the variants that take it.
  void check_arguments(const Place& place, const DeclaredVariant& variant,
                       const Names& known) const {
    const std::string in = fmt::format(" in the variant {}", variant.name);
    for (size_t at = 0; at < declared_.arguments.size(); ++at) {
      const DeclaredArgument& argument = declared_.arguments[at];
      const auto takes_it = [&](const DeclaredLaunch& launch) {
        return std::ranges::count(launch.arguments, at) > 0;
      };
      if (std::ranges::any_of(variant.launches, takes_it)) {
        for (const IntegerExpression& extent : argument.shape) check_names(extent, known, in);
        if (argument.value) check_names(*argument.value, known, in);
      } else if (argument.is_result()) {
        place["launches"].fail(fmt::format("no launch takes the result \"{}\"", argument.name));
      }
    }
  }

  void read_tuning(const Place& top) {
    if (top.has("tolerance")) {
      declared_.tolerance = top["tolerance"].number();
      if (*declared_.tolerance < 0) top["tolerance"].fail("a tolerance is not negative");
    }
    if (!top.has("shapes")) return;
    for (const Place& place : top["shapes"].items(max_shapes)) {
      Sizes sizes;
      for (const std::string& name : declared_.sizes)
        sizes.set(name, place[name].integer(1, max_integer));
      if (place.keys().size() > sizes.size())
        place.fail(fmt::format("the sizes are just {}", fmt::join(declared_.sizes, ", ")));
      if (sizes.volume() > max_integer)
        place.fail(fmt::format("the sizes' product is larger than {}", max_integer));
      for (const DeclaredArgument& argument : declared_.arguments) {
        if (argument.is_read() || argument.is_result()) shape_of(argument, sizes);
        if (argument.filling.range) argument.filling.range(sizes);
      }
      declared_.shapes.push_back(std::move(sizes));
    }
  }

  Declaration declared_;
  FileReader read_file_;
  Names argument_names_;
  IntegerExpression::Definitions definitions_;
  /// A file counts each time that it is named.
  size_t bytes_of_files_ = 0;
};

}  // namespace

Declaration parse_declaration(std::string origin, std::string json, FileReader read_file) {
  return Reader(std::move(origin), std::move(json), std::move(read_file)).read();
}

Declaration parse_declaration(const DeclarationText& text) {
  const auto look_up = [&](const std::string& name) {
    if (const auto found = text.files.find(name); found != text.files.end()) return found->second;
    throw ValueError(fmt::format("\"{}\" is not among the sources", name));
  };
  return parse_declaration(text.origin, text.json, look_up);
}

Declaration read_declaration(const std::filesystem::path& path) {
  std::string json;
  try {
    json = support::read_file(path, support::max_json_bytes);
  } catch (const Error& error) {
    throw ValueError(error.what());
  }
  const auto read_beside = [&](const std::string& name) {
    return support::read_file(path.parent_path() / support::to_path(name), max_bytes_of_files);
  };
  return parse_declaration(path.string(), std::move(json), read_beside);
}

}  // namespace tilewright::kernels
