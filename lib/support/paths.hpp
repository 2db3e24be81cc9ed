// From text to paths.
#pragma once

#include <filesystem>
#include <string_view>

namespace tilewright::support {

/// Every path that may be more than ASCII must be made by this. On Windows, a path's own
/// constructor does not take a string for UTF-8, although `string()` gives that.
std::filesystem::path to_path(std::string_view utf8);

}  // namespace tilewright::support
