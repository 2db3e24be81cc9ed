#include "kernel/candidate.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <tilewright/error.hpp>

#include "core/device_info.hpp"
#include "kernel/declaration.hpp"

namespace tilewright::kernels {
namespace {

std::optional<std::string> find_broken_constraint(const Variant& variant, const Setting& setting) {
  for (const Parameter& parameter : variant.parameters) {
    const int64_t value = setting[parameter.name];
    if (value < parameter.minimum || value > parameter.maximum) {
      return fmt::format("{} must be from {} to {}, not {}", parameter.name, parameter.minimum,
                         parameter.maximum, value);
    }
  }
  for (const Constraint& constraint : variant.constraints) {
    if (!constraint.holds(setting)) return constraint.reason;
  }
  return std::nullopt;
}

}  // namespace

Candidate complete(const Template& tmpl, Candidate candidate) {
  if (candidate.variant.empty()) candidate.variant = tmpl.variants.front().name;
  std::vector<std::string_view> names;
  for (const Parameter& parameter : tmpl.variant(candidate.variant).parameters) {
    candidate.parameters.emplace(parameter.name, parameter.default_value);
    names.push_back(parameter.name);
  }
  for (const auto& [name, value] : candidate.parameters) {
    if (std::find(names.begin(), names.end(), name) != names.end()) continue;
    throw ValueError(fmt::format("variant '{}' of {} has no parameter '{}'; it has {}",
                                 candidate.variant, tmpl.name, name, fmt::join(names, ", ")));
  }
  return candidate;
}

Candidate from_positional(const Template& tmpl, const std::vector<int64_t>& values) {
  if (tmpl.from_positional) return tmpl.from_positional(values);
  const Variant& first = tmpl.variants.front();
  if (values.size() != first.parameters.size()) {
    throw ValueError(fmt::format("expected {} positional parameters, not {}",
                                 first.parameters.size(), values.size()));
  }
  Candidate candidate{first.name, {}};
  for (size_t at = 0; at < values.size(); ++at)
    candidate.parameters[first.parameters[at].name] = values[at];
  return candidate;
}

std::optional<std::string> find_fault_in_parameters(const Template& tmpl,
                                                    const Candidate& candidate,
                                                    const DeviceInfo& device,
                                                    const Problem& problem) {
  return find_broken_constraint(tmpl.variant(candidate.variant),
                                {candidate.parameters, device, problem});
}

std::optional<std::string> find_unmet_requirement(const Variant& variant, const DeviceInfo& device,
                                                  const Problem& problem) {
  for (const Constraint& requirement : variant.requirements) {
    if (!requirement.holds({{}, device, problem})) return requirement.reason;
  }
  return std::nullopt;
}

std::optional<std::string> find_fault(const Template& tmpl, const Candidate& candidate,
                                      const DeviceInfo& device, const Problem& problem) {
  return find_fault(tmpl.variant(candidate.variant), {candidate.parameters, device, problem});
}

std::optional<std::string> find_fault(const Variant& variant, const Setting& setting) {
  if (auto fault = find_broken_constraint(variant, setting)) return fault;
  if (auto fault = find_unmet_requirement(variant, setting.device, setting.problem)) return fault;
  return find_excess(variant.footprint(setting), setting.device);
}

std::optional<std::string> find_excess(const Footprint& footprint, const DeviceInfo& device) {
  if (footprint.group_size > device.max_group_size) {
    return fmt::format("a work-group of {} items exceeds the device's limit of {}",
                       footprint.group_size, device.max_group_size);
  }
  const int64_t local_memory = std::max(device.local_memory, footprint.local_limit);
  if (footprint.local_bytes > local_memory) {
    return fmt::format("{} bytes of local memory exceed the device's {}", footprint.local_bytes,
                       local_memory);
  }
  return std::nullopt;
}

std::optional<std::string> find_fault_at_sizes(const Template& tmpl, const Candidate& candidate,
                                               const DeviceInfo& device, const Problem& problem) {
  const Variant& variant = tmpl.variant(candidate.variant);
  const Setting setting{candidate.parameters, device, problem};
  if (auto fault = find_fault(variant, setting)) return fault;
  return variant.find_fault_at_sizes ? variant.find_fault_at_sizes(setting) : std::nullopt;
}

Candidate reference_candidate(const Template& tmpl, const DeviceInfo& device,
                              const Problem& problem) {
  if (!tmpl.reference.name.empty()) return {tmpl.reference.name, {}};
  const std::vector<Candidate> valid = untuned(tmpl, device, problem);
  if (!valid.empty()) return valid.front();
  throw ValueError(
      fmt::format("{}: found no valid candidate of {} for {}; the default one breaks this: {}",
                  tmpl.declaration->variants.front().where, tmpl.name, to_string(problem.sizes),
                  find_fault_at_sizes(tmpl, complete(tmpl, {}), device, problem).value_or("")));
}

Schedule schedule(const Template& tmpl, const Candidate& candidate, const DeviceInfo& device,
                  const Problem& problem) {
  return tmpl.variant(candidate.variant).schedule({candidate.parameters, device, problem});
}

bool suits(const Variant& variant, const DeviceInfo& device) {
  return variant.for_cpu == core::favors_long_loops(device);
}

std::vector<Candidate> untuned(const Template& tmpl, const DeviceInfo& device,
                               const Problem& problem, size_t most) {
  std::vector<Candidate> candidates;
  for (const bool suited : {true, false}) {
    // Later variants are the more specialized, and the faster where they can run.
    for (size_t at = tmpl.variants.size(); at-- > 0;) {
      const Variant& variant = tmpl.variants[tmpl.declaration ? tmpl.variants.size() - 1 - at : at];
      if (suits(variant, device) != suited) continue;
      if (find_unmet_requirement(variant, device, problem)) continue;
      for (Parameters& parameters :
           variant.untuned ? variant.untuned(device, problem) : std::vector<Parameters>(1)) {
        Candidate candidate = complete(tmpl, {variant.name, std::move(parameters)});
        if (!find_fault(tmpl, candidate, device, problem))
          candidates.push_back(std::move(candidate));
        if (candidates.size() == most) return candidates;
      }
    }
  }
  return candidates;
}

}  // namespace tilewright::kernels
