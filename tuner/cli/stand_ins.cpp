#include "tuner/cli/stand_ins.hpp"

#include <map>
#include <set>

#include "kernel/declaration.hpp"
#include "profile/json.hpp"
#include "profile/reader.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace tilewright::tuner {
namespace {

/// What entries tell of their template.
struct Traces {
  std::set<std::string> profiles;
  std::vector<std::string> sizes;
  /// By variant. See Template::fingerprint_of.
  std::map<std::string, std::string> fingerprints;
  /// A later release's built-in template has a fingerprint that cannot be taken apart.
  bool is_opaque = false;

  void add(const profile::Place& entry) {
    for (const profile::Place& shape : entry["shapes"].items(profile::max_shapes))
      sizes = shape["sizes"].keys();
    const std::string kernels = entry.has("kernels") ? entry["kernels"].text() : "";
    for (const std::string& each : support::split(kernels, ' ')) {
      const std::vector<std::string> parts = support::split(each, '=');
      if (parts.size() == 2 && !parts[0].empty()) {
        fingerprints[parts[0]] = parts[1];
      } else if (!each.empty()) {
        is_opaque = true;
      }
    }
  }
};

kernels::Template stand_in(const std::string& name, Traces traces) {
  kernels::Template tmpl;
  tmpl.name = name;
  tmpl.declaration = std::make_shared<const kernels::Declaration>();
  for (const std::string& size : traces.sizes) tmpl.sizes.push_back({size});
  if (traces.fingerprints.empty()) traces.fingerprints["unknown"] = "";
  for (const auto& [variant, fingerprint] : traces.fingerprints)
    tmpl.variants.push_back({.name = variant, .source = "", .fingerprint = fingerprint});
  return tmpl;
}

}  // namespace

kernels::Registry with_stand_ins(kernels::Registry templates,
                                 const std::vector<std::string>& profiles) {
  std::map<std::string, Traces> unknown;
  for (const std::string& file : profiles) {
    const std::string text = profile::read_profile_text(support::to_path(file));
    const profile::Json json = profile::parse_json(text, file);
    for (const profile::Place& entry : profile::Place(json, file)["entries"].items(SIZE_MAX)) {
      const std::string name = entry["template"].text();
      if (templates.find(name) != nullptr) continue;
      unknown[name].profiles.insert(file);
      if (entry.has("shapes")) unknown[name].add(entry);
    }
  }
  for (const auto& [name, traces] : unknown) {
    if (traces.profiles.size() > 1 && !traces.is_opaque) templates.add(stand_in(name, traces));
  }
  return templates;
}

}  // namespace tilewright::tuner
