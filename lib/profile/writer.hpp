// Writing profiles.
#pragma once

#include <filesystem>
#include <functional>

#include "profile/json.hpp"
#include "profile/profile.hpp"
#include "templates/builtin.hpp"

namespace tilewright::profile {

Json to_json(const Candidate& candidate);
Json to_json(const Sizes& sizes, const kernels::Template& tmpl);
Json to_json(const Coverage& coverage, const kernels::Template& tmpl);
/// Those of its pattern, formula and expression that it has.
Json steps_to_json(const Entry& entry);
Json to_json(const Entry& entry, const kernels::Template& tmpl);

/// The file that `tune` writes by default. Throws Error if the user has no home.
std::filesystem::path user_profile_path(const core::DeviceIdentity& device);

/// The profile in this file; one with no entries if there is no file. Throws ProfileError if it is
/// broken or is another device's, either of which writing to it would lose.
Profile read_for_update(const std::filesystem::path& path, const core::DeviceInfo& device,
                        const kernels::Registry& templates = kernels::builtin_templates());

/// Puts the entries that `make` gives, from the profile as it is now, into the file, in place of
/// those with their keys. All else in the file stays. The file is whole at every moment, and
/// writers in other processes take turns. The `unread` entries are added as they are; since they
/// cannot be joined, one that has the key of a different entry throws ProfileError.
void update_entries(const std::filesystem::path& path, const core::DeviceInfo& device,
                    const std::function<std::vector<Entry>(const Profile&)>& make,
                    const kernels::Registry& templates = kernels::builtin_templates(),
                    const std::vector<Json>& unread = {});

/// The profile's entries of templates that the registry lacks, as they were written.
std::vector<Json> unread_entries(const Profile& profile, const kernels::Registry& templates);

}  // namespace tilewright::profile
