// Reading and checking profiles. Each function throws ProfileError with file, place and cause.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "profile/profile.hpp"

namespace tilewright::profile {

/// The largest size that a profile can name.
constexpr int64_t max_size = int64_t{1} << 50;
/// The most candidates, and the most shapes, in an entry.
constexpr size_t max_candidates = 256;
constexpr size_t max_shapes = 4096;

/// `source` names the text in messages.
Profile parse_profile(std::string_view text, const std::string& source);

std::string read_profile_text(const std::filesystem::path& path);
Profile read_profile(const std::filesystem::path& path);

}  // namespace tilewright::profile
