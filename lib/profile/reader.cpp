#include "profile/reader.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <tilewright/error.hpp>

#include "core/identity.hpp"
#include "profile/json.hpp"
#include "support/files.hpp"
#include "support/log.hpp"
#include "support/terminal.hpp"

namespace tilewright::profile {
namespace {

using kernels::Template;

constexpr size_t max_entries = 1024;

/// Unknown variants and parameters may be a later release's, and are left for look-up to skip.
/// A known parameter outside its range can only be a mistake.
Candidate read_candidate(const Place& place, const Template& tmpl) {
  Candidate candidate{place["variant"].text(), {}};
  const auto declared = tmpl.parameters_of(candidate.variant);
  for (const kernels::Parameter& each : declared)
    candidate.parameters[each.name] = each.default_value;
  if (!place.has("parameters")) return candidate;
  const Place parameters = place["parameters"];
  for (const std::string& name : parameters.keys()) {
    const auto known = std::find_if(declared.begin(), declared.end(),
                                    [&](const auto& each) { return each.name == name; });
    candidate.parameters[name] = known == declared.end()
                                     ? parameters[name].integer(-max_size, max_size)
                                     : parameters[name].integer(known->minimum, known->maximum);
  }
  return candidate;
}

std::vector<Candidate> read_candidates(const Place& place, const Template& tmpl) {
  std::vector<Candidate> candidates;
  for (const Place& each : place.items(max_candidates))
    candidates.push_back(read_candidate(each, tmpl));
  return candidates;
}

std::vector<std::string> size_names(const Place& place, const Template& tmpl) {
  std::vector<std::string> names = place.keys();
  try {
    for (const std::string& name : names) tmpl.all_sizes({{name}});
  } catch (const ValueError& error) {
    place.fail(error.what());
  }
  return names;
}

TunedShape read_shape(const Place& place, const Template& tmpl, size_t candidates) {
  TunedShape shape;
  const Place sizes = place["sizes"];
  size_names(sizes, tmpl);
  for (const kernels::SizeInfo& size : tmpl.sizes) {
    const bool is_left_out = size.is_batch && !sizes.has(size.name);
    shape.sizes.set(size.name, is_left_out ? 1 : sizes[size.name].integer(1, max_size));
  }
  if (shape.sizes.volume() > max_size)
    sizes.fail(fmt::format("the sizes' product is larger than {}", max_size));
  shape.winner = place["winner"].integer(0, static_cast<int64_t>(candidates) - 1);
  shape.is_pinned = place.has("pinned") && place["pinned"].boolean();
  if (!place.has("microseconds")) return shape;
  for (const Place& time : place["microseconds"].items(candidates)) {
    shape.microseconds.push_back(time.is_null() ? 0 : time.number());
    const double value = shape.microseconds.back();
    if (!time.is_null() && (value < 1e-3 || value > 1e12))
      time.fail("a time must be from 0.001 to 1e12, or null");
  }
  return shape;
}

Coverage read_coverage(const Place& place, const Template& tmpl) {
  Coverage coverage = full_coverage(tmpl);
  for (const std::string& name : size_names(place, tmpl)) {
    const std::vector<Place> bounds = place[name].items(2);
    if (bounds.size() != 2) place[name].fail("expected [lowest, highest]");
    coverage.lowest.set(name, bounds[0].integer(1, max_size));
    if (!bounds[1].is_null())
      coverage.highest.set(name, bounds[1].integer(coverage.lowest[name], max_size));
  }
  return coverage;
}

void read_body(const Place& place, const Template& tmpl, Entry& entry) {
  if (place.has("kernels")) entry.kernels = place["kernels"].text();
  if (place.has("made")) entry.made = place["made"].text();
  entry.candidates = read_candidates(place["candidates"], tmpl);
  if (entry.candidates.empty()) place["candidates"].fail("the list is empty");
  if (place.has("runners_up")) entry.runners_up = read_candidates(place["runners_up"], tmpl);
  for (const Place& shape : place["shapes"].items(max_shapes)) {
    entry.shapes.push_back(read_shape(shape, tmpl, entry.candidates.size()));
  }
  if (place.has("covers")) entry.covers = read_coverage(place["covers"], tmpl);
}

/// Nothing but its kind is read of a selector that this release lacks.
SelectorSpec read_selector(const Place& place, const std::string& source) {
  SelectorSpec selector{place["kind"].text()};
  if (selector.kind == "effort") {
    if (place.has("neighbors")) selector.neighbors = place["neighbors"].integer(0, max_shapes);
  } else if (selector.kind != "nearest") {
    support::warn(fmt::format("{}: the selector '{}' is unknown; the nearest tuned shape decides",
                              source, selector.kind));
  }
  return selector;
}

/// A user's template changes more often than its profiles do. What was found for other kernels was
/// never verified on these, so such an entry is passed over, with a warning.
bool read_body_if_it_fits(const Place& place, const Template& tmpl, Entry& entry) {
  try {
    read_body(place, tmpl, entry);
    if (!tmpl.has_changed_since(entry.kernels, entry.candidates)) return true;
    place.fail("it was tuned on other kernels of that name");
  } catch (const ProfileError& error) {
    support::warn(fmt::format("skipping the entry of {} {}, which can be tuned again: {}",
                              tmpl.name, name_of(entry.dtype), error.what()));
    return false;
  }
}

/// What format 2 adds. False, after a warning, for a pattern that this release lacks.
bool read_steps(const Place& place, const std::string& source, const Template& tmpl, Entry& entry) {
  if (place.has("pattern")) entry.pattern = place["pattern"].text();
  if (place.has("formula")) entry.formula = place["formula"].text();
  if (place.has("expression")) entry.expression = place["expression"].text();
  if (!entry.pattern.empty() && !entry.formula.empty())
    place.fail(R"(an entry has a "pattern" or a "formula", not both)");
  if (entry.formula.find_first_not_of("0123456789abcdef") != std::string::npos)
    place["formula"].fail("expected hexadecimal digits in lower case");
  if (place.has("uncovered")) entry.uncovered = read_coverage(place["uncovered"], tmpl);
  for (const Place& range :
       place.has("ranges") ? place["ranges"].items(max_shapes) : std::vector<Place>()) {
    entry.ranges.push_back(
        {read_coverage(range["sizes"], tmpl),
         static_cast<size_t>(range["winner"].integer(0, std::ssize(entry.candidates) - 1))});
  }
  if (entry.pattern.empty() || tmpl.find_pattern(entry.pattern) != nullptr) return true;
  support::warn(fmt::format("{}: skipping an entry: {} has no pattern '{}'", source, tmpl.name,
                            support::printable(entry.pattern)));
  return false;
}

/// Nothing if the entry's template is not registered. Nothing, after a warning, if it is for
/// something else that this release lacks.
std::optional<Entry> read_entry(const Place& place, const std::string& source, int64_t format,
                                const kernels::Registry& templates) {
  Entry entry{place["template"].text()};
  const std::string dtype = place["dtype"].text();
  const std::string precision = place.has("precision") ? place["precision"].text() : "ieee";
  const Template* tmpl = templates.find(entry.template_name);
  if (tmpl == nullptr) return std::nullopt;
  try {
    entry.dtype = parse_dtype(dtype);
    entry.precision = parse_precision(precision);
  } catch (const Error& error) {
    support::warn(fmt::format("{}: skipping an entry: {}", source, error.what()));
    return std::nullopt;
  }
  if (!tmpl->declaration) {
    read_body(place, *tmpl, entry);
  } else if (!read_body_if_it_fits(place, *tmpl, entry)) {
    return std::nullopt;
  }
  if (format > 1 && !read_steps(place, source, *tmpl, entry)) return std::nullopt;
  if (place.has("selector")) entry.selector = read_selector(place["selector"], source);
  return entry;
}

}  // namespace

Coverage full_coverage(const Template& tmpl) {
  Coverage coverage{tmpl.all_sizes(), {}};
  for (const kernels::SizeInfo& size : tmpl.sizes) coverage.highest.set(size.name, max_size);
  return coverage;
}

Profile parse_profile(std::string_view text, const std::string& source,
                      const kernels::Registry& templates) {
  const Json json = parse_json(text, source);
  const Place top(json, source);
  const int64_t format = top["format"].integer(1, max_size);
  if (format > format_version) {
    top["format"].fail(fmt::format("format {} needs a later release; this one reads 1 to {}",
                                   format, format_version));
  }
  const Place device = top["device"];
  const auto name = [&](const char* key) { return core::normalize_name(device[key].text()); };
  Profile profile{source, {name("vendor"), name("architecture"), name("name")}, {}};
  const auto remark = [&](const char* key) {
    const Json& value = json["device"].value(key, Json());
    return value.is_string() ? value.get<std::string>() : "";
  };
  profile.format = format;
  profile.reported_name = remark("reported_name");
  profile.driver = remark("driver");
  for (const Place& place : top["entries"].items(max_entries)) {
    std::optional<Entry> entry = read_entry(place, source, format, templates);
    if (templates.find(place["template"].text()) == nullptr) profile.text_with_more = text;
    if (!entry) continue;
    if (profile.find_entry(*entry) != nullptr) {
      place.fail(
          fmt::format("a second entry for {} {}", entry->template_name, name_of(entry->dtype)));
    }
    profile.entries.push_back(std::move(*entry));
  }
  return profile;
}

std::string read_profile_text(const std::filesystem::path& path) {
  try {
    return support::read_file(path, max_file_bytes);
  } catch (const Error& error) {
    throw ProfileError(error.what());
  }
}

Profile read_profile(const std::filesystem::path& path, const kernels::Registry& templates) {
  return parse_profile(read_profile_text(path), path.string(), templates);
}

}  // namespace tilewright::profile
