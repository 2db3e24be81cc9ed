#include "kernel/candidate.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <tilewright/error.hpp>

#include "core/device_info.hpp"

namespace tilewright::kernels {

Problem plain_problem(const Sizes& sizes, DType dtype, Precision precision) {
  return {sizes, dtype, std::max<int64_t>(size_of(dtype), 4),
          dtype == float32 ? precision : Precision::ieee};
}

Candidate complete(const Template& owner, Candidate candidate) {
  if (candidate.variant.empty()) candidate.variant = owner.variants.front().name;
  std::vector<std::string_view> names;
  for (const Parameter& parameter : owner.variant(candidate.variant).parameters) {
    candidate.parameters.emplace(parameter.name, parameter.default_value);
    names.push_back(parameter.name);
  }
  for (const auto& [name, value] : candidate.parameters) {
    if (std::find(names.begin(), names.end(), name) != names.end()) continue;
    throw ValueError(fmt::format("variant '{}' of {} has no parameter '{}'; it has {}",
                                 candidate.variant, owner.name, name, fmt::join(names, ", ")));
  }
  return candidate;
}

std::optional<std::string> find_fault_in_parameters(const Template& owner,
                                                    const Candidate& candidate,
                                                    const DeviceInfo& device,
                                                    const Problem& problem) {
  const Variant& variant = owner.variant(candidate.variant);
  const Setting setting{candidate.parameters, device, problem};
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

std::optional<std::string> find_unmet_requirement(const Variant& variant, const DeviceInfo& device,
                                                  const Problem& problem) {
  for (const Constraint& requirement : variant.requirements) {
    if (!requirement.holds({{}, device, problem})) return requirement.reason;
  }
  return std::nullopt;
}

std::optional<std::string> find_fault(const Template& owner, const Candidate& candidate,
                                      const DeviceInfo& device, const Problem& problem) {
  if (auto fault = find_fault_in_parameters(owner, candidate, device, problem)) return fault;
  const Variant& variant = owner.variant(candidate.variant);
  if (auto fault = find_unmet_requirement(variant, device, problem)) return fault;
  const Footprint footprint = variant.footprint({candidate.parameters, device, problem});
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

Schedule schedule(const Template& owner, const Candidate& candidate, const DeviceInfo& device,
                  const Problem& problem) {
  return owner.variant(candidate.variant).schedule({candidate.parameters, device, problem});
}

bool suits(const Variant& variant, const DeviceInfo& device) {
  return variant.for_cpu == core::favors_long_loops(device);
}

std::vector<Candidate> untuned(const Template& owner, const DeviceInfo& device,
                               const Problem& problem) {
  std::vector<Candidate> candidates;
  for (const bool suited : {true, false}) {
    // Later variants are the more specialized, and the faster where they can run.
    for (size_t at = owner.variants.size(); at-- > 0;) {
      const Variant& variant = owner.variants[at];
      if (suits(variant, device) != suited) continue;
      if (find_unmet_requirement(variant, device, problem)) continue;
      for (Parameters& parameters : variant.untuned(device, problem)) {
        Candidate candidate = complete(owner, {variant.name, std::move(parameters)});
        if (!find_fault(owner, candidate, device, problem))
          candidates.push_back(std::move(candidate));
      }
    }
  }
  return candidates;
}

}  // namespace tilewright::kernels
