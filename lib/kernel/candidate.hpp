// Completing, checking and proposing candidates, from a template's declaration.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "kernel/template.hpp"

namespace tilewright::kernels {

/// Fills in defaults. Throws ValueError for an unknown variant or parameter.
Candidate complete(const Template& tmpl, Candidate candidate);

/// The candidate that ISAAC's positional parameters stand for. Throws ValueError.
Candidate from_positional(const Template& tmpl, const std::vector<int64_t>& values);

/// Why a complete candidate's parameters do not go together; nothing if they do.
std::optional<std::string> find_fault_in_parameters(const Template& tmpl,
                                                    const Candidate& candidate,
                                                    const DeviceInfo& device,
                                                    const Problem& problem);

/// Why no candidate of a variant can run; nothing if some may.
std::optional<std::string> find_unmet_requirement(const Variant& variant, const DeviceInfo& device,
                                                  const Problem& problem);

/// Why a complete candidate cannot run on this device; nothing if it can. Sizes play no part.
std::optional<std::string> find_fault(const Template& tmpl, const Candidate& candidate,
                                      const DeviceInfo& device, const Problem& problem);

/// The same, for a setting with each of the variant's parameters.
std::optional<std::string> find_fault(const Variant& variant, const Setting& setting);

/// Why work-groups with this footprint cannot run; nothing if they can.
std::optional<std::string> find_excess(const Footprint& footprint, const DeviceInfo& device);

/// Why a complete candidate cannot run this very problem: `find_fault`, and then the sizes.
std::optional<std::string> find_fault_at_sizes(const Template& tmpl, const Candidate& candidate,
                                               const DeviceInfo& device, const Problem& problem);

/// What other candidates must agree with: the reference, or else the first untuned candidate.
/// Throws ValueError if no candidate is valid.
Candidate reference_candidate(const Template& tmpl, const DeviceInfo& device,
                              const Problem& problem);

/// The candidate must be valid.
Schedule schedule(const Template& tmpl, const Candidate& candidate, const DeviceInfo& device,
                  const Problem& problem);

/// Whether the variant was made for this kind of device. The others are a last resort.
bool suits(const Variant& variant, const DeviceInfo& device);

/// Valid candidates for a device that has no profile, best first. The reference is not among them.
std::vector<Candidate> untuned(const Template& tmpl, const DeviceInfo& device,
                               const Problem& problem, size_t most = SIZE_MAX);

}  // namespace tilewright::kernels
