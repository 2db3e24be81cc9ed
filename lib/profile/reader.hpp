// Reading and checking profiles. Each function throws ProfileError with file, place and cause.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "profile/profile.hpp"
#include "templates/builtin.hpp"

namespace tilewright::profile {

/// The largest size that a profile can name.
constexpr int64_t max_size = int64_t{1} << 50;
/// The most candidates, and the most shapes, in an entry.
constexpr size_t max_candidates = 256;
constexpr size_t max_shapes = 4096;

/// Every size that a profile can name.
Coverage full_coverage(const kernels::Template& tmpl);

/// `source` names the text in messages. Entries of other templates than these are left out.
Profile parse_profile(std::string_view text, const std::string& source,
                      const kernels::Registry& templates = kernels::builtin_templates());

std::string read_profile_text(const std::filesystem::path& path);
Profile read_profile(const std::filesystem::path& path,
                     const kernels::Registry& templates = kernels::builtin_templates());

}  // namespace tilewright::profile
