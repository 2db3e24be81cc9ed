#include "support/paths.hpp"

#include "support/windows/win32.hpp"

namespace tilewright::support {

std::filesystem::path to_path(std::string_view utf8) { return widen(utf8); }

}  // namespace tilewright::support
