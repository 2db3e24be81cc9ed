// The public view of the registry.
#include <fmt/core.h>
#include <tilewright/error.hpp>
#include <tilewright/templates.hpp>

#include "kernel/candidate.hpp"

namespace tilewright {

std::string to_string(const Candidate& candidate) {
  std::string text = candidate.variant;
  for (const auto& [name, value] : candidate.parameters) text += fmt::format(" {}={}", name, value);
  return text;
}

std::vector<TemplateInfo> templates() {
  std::vector<TemplateInfo> infos;
  for (const kernels::Template& each : kernels::registry()) {
    infos.push_back({each.name, each.family, each.sizes, {}});
    for (const kernels::Variant& variant : each.variants) {
      infos.back().variants.push_back(
          {variant.name, {variant.parameters.begin(), variant.parameters.end()}});
    }
  }
  return infos;
}

Candidate make_candidate(std::string_view template_name, Candidate partial) {
  const kernels::Template& owner = kernels::find_template(template_name);
  Candidate candidate = kernels::complete(owner, std::move(partial));
  // The dtype is not known yet. What suits neither of these suits none.
  const auto fault_for = [&](DType dtype) {
    return kernels::find_fault_in_parameters(owner, candidate, {},
                                             kernels::plain_problem({}, dtype));
  };
  const auto narrow = fault_for(float16);
  const auto wide = fault_for(float32);
  if (narrow && narrow == wide) throw ValueError(fmt::format("{}: {}", owner.name, *narrow));
  if (narrow && wide)
    throw ValueError(
        fmt::format("{}: for float16, {}; for float32, {}", owner.name, *narrow, *wide));
  return candidate;
}

Candidate make_positional_candidate(std::string_view template_name,
                                    const std::vector<std::int64_t>& values) {
  return make_candidate(template_name,
                        kernels::find_template(template_name).from_positional(values));
}

}  // namespace tilewright
