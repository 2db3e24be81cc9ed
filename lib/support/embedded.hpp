// Files that the build embeds in the library (cmake/embed.cmake).
#pragma once

#include <string_view>
#include <vector>

namespace tilewright::support {

struct EmbeddedFile {
  std::string_view path;
  std::string_view text;
};

/// Throws Error if there is no such file.
std::string_view embedded_text(const std::vector<EmbeddedFile>& files, std::string_view path);

/// The .cl files under lib/codegen/.
std::vector<EmbeddedFile> codegen_files();
/// The .cl and .json files under templates/.
std::vector<EmbeddedFile> kernel_files();
/// The .json files under profiles/.
std::vector<EmbeddedFile> shipped_profiles();

}  // namespace tilewright::support
