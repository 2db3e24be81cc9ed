// The public view of the registry.
#include <fmt/core.h>
#include <tilewright/error.hpp>
#include <tilewright/templates.hpp>

#include "kernel/candidate.hpp"
#include "templates/builtin.hpp"

namespace tilewright {

std::string to_string(const Candidate& candidate) {
  std::string text = candidate.variant;
  for (const auto& [name, value] : candidate.parameters) text += fmt::format(" {}={}", name, value);
  return text;
}

std::vector<TemplateInfo> templates() {
  std::vector<TemplateInfo> infos;
  for (const kernels::Template* each : kernels::builtin_templates().all())
    infos.push_back(each->info());
  return infos;
}

std::map<std::string, std::string> template_aliases() {
  std::map<std::string, std::string> aliases;
  for (const kernels::Template* each : kernels::builtin_templates().all()) {
    if (each->former_family.empty()) continue;
    aliases[each->former_family] = each->family;
    aliases[each->former_family + each->name.substr(each->family.size())] = each->name;
  }
  return aliases;
}

Candidate make_candidate(std::string_view template_name, Candidate partial) {
  const kernels::Template& tmpl = kernels::builtin_templates().at(template_name);
  Candidate candidate = kernels::complete(tmpl, std::move(partial));
  // The dtype is not known yet. What suits neither of these suits none.
  const auto fault_for = [&](DType dtype) {
    return kernels::find_fault_in_parameters(tmpl, candidate, {}, tmpl.problem({}, dtype));
  };
  const auto narrow = fault_for(float16);
  const auto wide = fault_for(float32);
  if (narrow && narrow == wide) throw ValueError(fmt::format("{}: {}", tmpl.name, *narrow));
  if (narrow && wide)
    throw ValueError(
        fmt::format("{}: for float16, {}; for float32, {}", tmpl.name, *narrow, *wide));
  return candidate;
}

Candidate make_positional_candidate(std::string_view template_name,
                                    const std::vector<std::int64_t>& values) {
  return make_candidate(template_name, kernels::from_positional(
                                           kernels::builtin_templates().at(template_name), values));
}

}  // namespace tilewright
