#include "profile/writer.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>
#include <tilewright/error.hpp>

#include "core/identity.hpp"
#include "profile/reader.hpp"
#include "support/files.hpp"
#include "support/lockable_file.hpp"

namespace tilewright::profile {
namespace {

namespace fs = std::filesystem;

/// To about three digits, which is all that a measurement has.
Json time_to_json(double microseconds) {
  if (microseconds <= 0) return nullptr;
  if (microseconds >= 300) return std::llround(microseconds);
  const double scale = microseconds >= 30 ? 10 : 100;
  return std::max(std::round(microseconds * scale), 1.0) / scale;
}

/// Parameters at their defaults are left out, which keeps the file short and shows what matters.
Json to_json(const std::vector<Candidate>& candidates, const kernels::Template& tmpl) {
  Json list = Json::array();
  for (Candidate candidate : candidates) {
    for (const kernels::Parameter& parameter : tmpl.parameters_of(candidate.variant)) {
      const auto found = candidate.parameters.find(parameter.name);
      if (found != candidate.parameters.end() && found->second == parameter.default_value)
        candidate.parameters.erase(found);
    }
    list.push_back(profile::to_json(candidate));
  }
  return list;
}

bool has_same_key(const Json& a, const Json& b) {
  return a.at("template") == b.at("template") && a.at("dtype") == b.at("dtype") &&
         a.value("precision", "ieee") == b.value("precision", "ieee") &&
         a.value("pattern", Json()) == b.value("pattern", Json()) &&
         a.value("formula", Json()) == b.value("formula", Json());
}

/// In the present format. Format 1 ignores the keys that format 2 gives a meaning.
Json read_as_present(std::string_view text, const std::string& source) {
  Json json = parse_json(text, source);
  for (Json& entry : json["entries"]) {
    for (const char* key : {"pattern", "formula", "expression", "ranges"}) {
      if (json["format"] == 1) entry.erase(key);
    }
  }
  json["format"] = format_version;
  return json;
}

void put(Json& entries, const Json& entry) {
  const auto old = std::find_if(entries.begin(), entries.end(),
                                [&](const Json& each) { return has_same_key(each, entry); });
  if (old == entries.end()) {
    entries.push_back(entry);
  } else {
    *old = entry;
  }
}

}  // namespace

Json to_json(const Candidate& candidate) {
  Json parameters = Json::object();
  for (const auto& [name, value] : candidate.parameters) parameters[name] = value;
  return {{"variant", candidate.variant}, {"parameters", parameters}};
}

Json to_json(const Sizes& sizes, const kernels::Template& tmpl) {
  Json json = Json::object();
  for (const kernels::SizeInfo& size : tmpl.sizes) {
    if (!size.is_batch || sizes[size.name] != 1) json[size.name] = sizes[size.name];
  }
  return json;
}

Json to_json(const Coverage& coverage, const kernels::Template& tmpl) {
  Json json = Json::object();
  for (const std::string& name : tmpl.size_names()) {
    const int64_t highest = coverage.highest[name];
    json[name] = {coverage.lowest[name], highest < max_size ? Json(highest) : Json()};
  }
  return json;
}

Json steps_to_json(const Entry& entry) {
  Json json = Json::object();
  if (!entry.pattern.empty()) json["pattern"] = entry.pattern;
  if (!entry.formula.empty()) json["formula"] = entry.formula;
  if (!entry.expression.empty()) json["expression"] = entry.expression;
  return json;
}

Json to_json(const Entry& entry, const kernels::Template& tmpl) {
  Json json{{"template", entry.template_name},
            {"dtype", name_of(entry.dtype)},
            {"precision", name_of(entry.precision)}};
  json.update(steps_to_json(entry));
  json["kernels"] = entry.kernels;
  json["made"] = entry.made;
  if (entry.covers) {
    json["covers"] = to_json(*entry.covers, tmpl);
    if (entry.uncovered) json["uncovered"] = to_json(*entry.uncovered, tmpl);
    json["selector"] = {{"kind", entry.selector.kind}};
    if (entry.selector.kind == "effort") json["selector"]["neighbors"] = entry.selector.neighbors;
  }
  json["candidates"] = to_json(entry.candidates, tmpl);
  json["runners_up"] = to_json(entry.runners_up, tmpl);
  json["shapes"] = Json::array();
  for (const TunedShape& shape : entry.shapes) {
    Json row{{"sizes", to_json(shape.sizes, tmpl)}, {"winner", shape.winner}};
    if (shape.is_pinned) row["pinned"] = true;
    for (const double time : shape.microseconds) row["microseconds"].push_back(time_to_json(time));
    json["shapes"].push_back(std::move(row));
  }
  for (const PinnedRange& range : entry.ranges)
    json["ranges"].push_back({{"sizes", to_json(range.sizes, tmpl)}, {"winner", range.winner}});
  return json;
}

fs::path user_profile_path(const core::DeviceIdentity& device) {
  const fs::path folder = support::data_folder();
  if (folder.empty())
    throw Error(support::why_no_data_folder() + ", so there is no folder for profiles");
  const bool names_vendor = device.name.starts_with(device.vendor);
  return folder /
         (core::normalize_name(names_vendor ? device.name : device.vendor + "-" + device.name) +
          ".json");
}

Profile read_for_update(const fs::path& path, const core::DeviceInfo& device,
                        const kernels::Registry& templates) {
  std::error_code ignored;
  if (!fs::exists(path, ignored) || fs::file_size(path, ignored) == 0)
    return {path.string(), device.identity, {}};
  Profile profile = read_profile(path, templates);
  if (!core::is_made_on(profile.device, device)) {
    throw ProfileError(fmt::format("{}: is a profile of {}, not of {}; choose another file",
                                   path.string(), profile.device.name, device.identity.name));
  }
  return profile;
}

void update_entries(const fs::path& path, const core::DeviceInfo& device,
                    const std::function<std::vector<Entry>(const Profile&)>& make,
                    const kernels::Registry& templates, const std::vector<Json>& unread) {
  // The lock is on the folder, since the file is replaced. Writers that reach the file by different
  // links must meet at one lock.
  std::error_code ignored;  // Writing the file reports what matters.
  const fs::path folder = fs::weakly_canonical(fs::absolute(path), ignored).parent_path();
  fs::create_directories(folder, ignored);
  const support::LockableFile lock(folder, support::LockableFile::Mode::folder);
  lock.lock();
  const std::vector<Entry> made = make(read_for_update(path, device, templates));

  Json json{{"format", format_version},
            {"device",
             {{"vendor", device.identity.vendor},
              {"architecture", device.identity.architecture},
              {"name", device.identity.name}}},
            {"entries", Json::array()}};
  if (fs::exists(path, ignored) && fs::file_size(path, ignored) > 0)
    json = read_as_present(read_profile_text(path), path.string());
  if (!device.name.empty()) json["device"]["reported_name"] = device.name;
  if (!device.driver.empty()) json["device"]["driver"] = device.driver;

  for (const Entry& entry : made)
    put(json["entries"], to_json(entry, templates.at(entry.template_name)));
  for (const Json& entry : unread) {
    const auto clashes = [&](const Json& each) {
      return has_same_key(each, entry) && each != entry;
    };
    if (std::any_of(json["entries"].begin(), json["entries"].end(), clashes)) {
      throw ProfileError(fmt::format(
          "two entries of {} can be joined only with its declaration; name that with --template",
          entry["template"].dump()));
    }
    put(json["entries"], entry);
  }
  const std::string text = format_json(json, 4);
  // Never replace a good file with one that would be refused.
  parse_profile(text, path.string(), templates);
  support::replace_file(path, text, true);
}

std::vector<Json> unread_entries(const Profile& profile, const kernels::Registry& templates) {
  std::vector<Json> entries;
  if (profile.text_with_more.empty()) return entries;
  const Json json = read_as_present(profile.text_with_more, profile.source);
  for (const Json& entry : json["entries"]) {
    if (templates.find(entry["template"].get<std::string>()) == nullptr) entries.push_back(entry);
  }
  return entries;
}

}  // namespace tilewright::profile
