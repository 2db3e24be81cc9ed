#include "support/embedded.hpp"

#include <fmt/core.h>
#include <tilewright/error.hpp>

namespace tilewright::support {

std::string_view embedded_text(const std::vector<EmbeddedFile>& files, std::string_view path) {
  for (const EmbeddedFile& file : files) {
    if (file.path == path) return file.text;
  }
  throw Error(fmt::format("the file {} is not embedded in the library", path));
}

}  // namespace tilewright::support
