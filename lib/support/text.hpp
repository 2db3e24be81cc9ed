// Text helpers that no locale can change.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/arithmetic.hpp"

namespace tilewright {
using Texts = std::vector<std::string>;
}  // namespace tilewright

namespace tilewright::support {

std::string lower_case(std::string_view text);
std::string upper_case(std::string_view text);
/// The pieces between separators, empty ones included.
Texts split(std::string_view text, char separator);
/// The integer that all of `text` spells, if it does.
std::optional<int64_t> parse_integer(std::string_view text);
/// Text that was saved as UTF-8 or UTF-16, as UTF-8 with no byte order mark. Without a mark,
/// UTF-16 is known by its first character, which must be ASCII.
std::string to_utf8(std::string_view bytes);
/// A 64-bit FNV-1a hash, as 16 hexadecimal digits. It is the same in every process and release.
std::string fingerprint(std::string_view text);
/// An environment variable; empty if it is not set.
std::string environment(const char* name);

}  // namespace tilewright::support
