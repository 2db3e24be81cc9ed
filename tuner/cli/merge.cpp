// `tune merge`: one profile from several of one device.
#include <filesystem>

#include <fmt/core.h>

#include "profile/reader.hpp"
#include "profile/writer.hpp"
#include "support/paths.hpp"
#include "support/terminal.hpp"
#include "tuner/cli/commands.hpp"
#include "tuner/cli/stand_ins.hpp"
#include "tuner/search/entries.hpp"

namespace tilewright::tuner {
namespace {

using profile::Entry;
using profile::Profile;

std::string describe(const Profile& profile) {
  const auto& [vendor, architecture, name] = profile.device;
  return fmt::format("{} is for {} ({}, {})", profile.source, name, vendor, architecture);
}

/// One entry for each key that the inputs have. What the output holds already is the earliest
/// input.
std::vector<Entry> join_profiles(const Profile& output, const std::vector<Profile>& inputs,
                                 const Registry& templates) {
  std::vector<std::string> names;
  std::vector<std::vector<Entry>> groups;
  for (const Profile& input : inputs) {
    for (const Entry& entry : input.entries) {
      const size_t at = index_in(names, task_of(entry, templates).name());
      if (at == groups.size()) {
        groups.emplace_back();
        if (const Entry* old = output.find_entry(entry)) groups.back().push_back(*old);
      }
      groups[at].push_back(entry);
    }
  }
  std::vector<Entry> joined;
  joined.reserve(groups.size());
  for (const std::vector<Entry>& group : groups) {
    const Template& tmpl = templates.at(group.front().template_name);
    joined.push_back(group.size() == 1 ? group.front() : join_entries(tmpl, group));
  }
  return joined;
}

}  // namespace

int merge_profiles(const Options& options) {
  std::vector<std::string> files = options.inputs;
  std::error_code missing;
  if (std::filesystem::file_size(support::to_path(options.file), missing) > 0 && !missing)
    files.insert(files.begin(), options.file);
  const Registry templates = with_stand_ins(options.templates, files);
  std::vector<Profile> inputs;
  for (const std::string& file : options.inputs) {
    inputs.push_back(profile::read_profile(support::to_path(file), templates));
    if (inputs.back().device == inputs.front().device) continue;
    throw Error(fmt::format("profiles of different devices cannot be merged: {}, and {}",
                            describe(inputs.front()), describe(inputs.back())));
  }
  DeviceInfo device;
  device.identity = inputs.back().device;
  device.name = inputs.back().reported_name;
  device.driver = inputs.back().driver;
  size_t count = 0;
  const auto join = [&](const Profile& output) {
    std::vector<Entry> joined = join_profiles(output, inputs, templates);
    count = joined.size();
    return joined;
  };
  std::vector<profile::Json> unread;
  for (const Profile& input : inputs) {
    for (profile::Json& entry : profile::unread_entries(input, templates))
      unread.push_back(std::move(entry));
  }
  profile::update_entries(support::to_path(options.file), device, join, templates, unread);
  count += unread.size();
  support::print(options.prints_json
                     ? profile::format_json({{"profile", options.file}, {"entries", count}}, 1)
                     : fmt::format("Merged {} entries into {}\n", count, options.file));
  return 0;
}

}  // namespace tilewright::tuner
