// Text helpers that no locale can change.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/arithmetic.hpp"

namespace tilewright::core {

std::string lower_case(std::string_view text);
std::string upper_case(std::string_view text);
/// The pieces between separators, empty ones included.
std::vector<std::string> split(std::string_view text, char separator);
/// The integer that all of `text` spells, if it does.
std::optional<int64_t> parse_integer(std::string_view text);
/// A 64-bit FNV-1a hash, as 16 hexadecimal digits. It is the same in every process and release.
std::string fingerprint(std::string_view text);
/// An environment variable; empty if it is not set.
std::string environment(const char* name);

}  // namespace tilewright::core
