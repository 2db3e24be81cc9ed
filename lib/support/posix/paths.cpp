#include "support/paths.hpp"

namespace tilewright::support {

std::filesystem::path to_path(std::string_view utf8) { return utf8; }

}  // namespace tilewright::support
