// The commands that only look: devices, show and explain.
#include <fmt/core.h>

#include "driver/advice.hpp"
#include "driver/devices.hpp"
#include "profile/library.hpp"
#include "profile/reader.hpp"
#include "profile/writer.hpp"
#include "support/paths.hpp"
#include "support/terminal.hpp"
#include "templates/declared/choice.hpp"
#include "tuner/cli/commands.hpp"
#include "tuner/run/progress.hpp"
#include "tuner/workload/workload.hpp"

namespace tilewright::tuner {
namespace {

using profile::Json;

int print(const Options& options, const Json& json, const std::string& text) {
  support::print(options.prints_json ? profile::format_json(json, 4) : text);
  return 0;
}

std::string describe_entry(const profile::Entry& entry, const Template& tmpl) {
  std::string text = fmt::format(
      "\n{} {} {}{}{}: {} shapes; {}\n", tmpl.name, name_of(entry.dtype), name_of(entry.precision),
      entry.pattern.empty() ? "" : " " + entry.pattern,
      entry.formula.empty() ? "" : " #" + entry.formula, entry.shapes.size(),
      entry.covers ? fmt::format("others chosen by '{}'", entry.selector.kind) : "no others");
  if (!entry.expression.empty()) text += fmt::format("  for {}\n", entry.expression);
  if (!entry.made.empty()) text += fmt::format("  made {}\n", entry.made);
  if (tmpl.has_changed_since(entry.kernels, entry.candidates)) text += "  tuned on older kernels\n";
  for (size_t at = 0; at < entry.candidates.size(); ++at) {
    text += fmt::format("  {:>2}  {}\n      wins", at, to_string(entry.candidates[at]));
    for (const profile::TunedShape& shape : entry.shapes) {
      if (shape.winner == at && entry.find_shape(shape.sizes) == &shape)
        text += fmt::format(" {}", format_sizes(tmpl, shape.sizes));
    }
    for (const profile::PinnedRange& range : entry.ranges) {
      if (range.winner == at) text += " " + format_range(tmpl, range.sizes);
    }
    text += "\n";
  }
  return text;
}

/// For programs that keep their own OpenCL code.
Json launches_of(const Template& tmpl, const Candidate& candidate, const DeviceInfo& device,
                 const kernels::Problem& problem) {
  const TemplateChoice choice =
      kernels::describe_choice(*tmpl.declaration, candidate, device, problem);
  Json json{{"options", choice.options},
            {"launches", Json::array()},
            {"values", choice.values},
            {"bytes", choice.bytes}};
  for (const auto& [kernel, items, group, arguments] : choice.launches)
    json["launches"].push_back(
        {{"kernel", kernel}, {"items", items}, {"group", group}, {"arguments", arguments}});
  return json;
}

}  // namespace

void say_what_is_unread(const profile::Profile& profile, const Registry& templates) {
  for (const Json& entry : profile::unread_entries(profile, templates)) {
    say(support::printable(
        fmt::format("{}: the entry of {} is left out; name its declaration with --template",
                    profile.source, entry["template"].get<std::string>())));
  }
}

int list_devices(const Options& options) {
  Json json = Json::array();
  std::string text;
  for (const Device& device : devices()) {
    const DeviceInfo info = driver::describe(device);
    const auto& [vendor, architecture, name] = info.identity;
    text += fmt::format(
        "{}  {} ({}, {} compute units, {} MiB)\n   on {}: {}\n   in profiles: {}, {}, {}\n",
        json.size(), info.name, info.is_cpu ? "CPU" : "GPU", info.compute_units,
        info.global_memory >> 20, device.platform().name(), info.driver, vendor, architecture,
        name);
    json.push_back(
        {{"index", json.size()},
         {"name", info.name},
         {"type", info.is_cpu ? "cpu" : "gpu"},
         {"platform", device.platform().name()},
         {"driver", info.driver},
         {"compute_units", info.compute_units},
         {"memory_bytes", info.global_memory},
         {"float64", info.has_float64},
         {"identity", {{"vendor", vendor}, {"architecture", architecture}, {"name", name}}}});
  }
  if (json.empty()) default_device();  // Throws, with advice.
  if (const std::string hint = driver::missing_devices_hint(); !hint.empty())
    fmt::print(stderr, "{}\n", hint);
  return print(options, json, text);
}

int show_profile(const Options& options) {
  const profile::Profile shown =
      profile::read_profile(support::to_path(options.file), options.templates);
  say_what_is_unread(shown, options.templates);
  const auto& [vendor, architecture, name] = shown.device;
  Json json{{"format", profile::format_version},
            {"device", {{"vendor", vendor}, {"architecture", architecture}, {"name", name}}},
            {"entries", Json::array()}};
  std::string text = fmt::format("{}: format {}, for {} ({}, {})\n", shown.source, shown.format,
                                 name, vendor, architecture);
  for (const profile::Entry& entry : shown.entries) {
    const Template& tmpl = options.templates.at(entry.template_name);
    json["entries"].push_back(profile::to_json(entry, tmpl));
    text += describe_entry(entry, tmpl);
  }
  return print(options, json, text);
}

int explain_choice(const Options& options) {
  const DeviceInfo device = driver::describe(options.find_device());
  profile::Library library(device, options.templates);
  if (!options.file.empty() && std::filesystem::exists(support::to_path(options.file)))
    library.load(support::to_path(options.file));
  library.search(!options.is_fresh);
  Json json = Json::array();
  std::string text = fmt::format("On {}:\n", device.name);
  for (const Task& task : tasks_of(options, device)) {
    for (const Sizes& sizes : task.shapes) {
      const auto [candidate, origin] = library.choose(*task.tmpl, task.problem(sizes)).front();
      Json item{{"template", task.tmpl->name},
                {"dtype", name_of(task.dtype)},
                {"precision", name_of(task.precision)},
                {"sizes", profile::to_json(sizes, *task.tmpl)},
                {"origin", origin}};
      item.update(profile::to_json(candidate));
      item.update(profile::steps_to_json(task.empty_entry()));
      if (task.tmpl->declaration)
        item.update(launches_of(*task.tmpl, candidate, device, task.problem(sizes)));
      json.push_back(std::move(item));
      text += fmt::format(
          "{} {}\n{}  origin: {}\n  {}\n", task.name(), format_sizes(*task.tmpl, sizes),
          task.steps.empty() ? "" : fmt::format("  step: {}\n", task.steps.front()->expression),
          origin, to_string(candidate));
    }
  }
  return print(options, json, text);
}

}  // namespace tilewright::tuner
