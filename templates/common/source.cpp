#include "templates/common/source.hpp"

#include "support/embedded.hpp"

namespace tilewright::kernels {

std::string kernel_source(std::string_view path) {
  constexpr std::string_view directive = "\n#include \"";
  std::string_view text = support::embedded_text(support::kernel_files(), path);
  std::string result;
  for (size_t at = 0; (at = text.find(directive)) != std::string_view::npos;) {
    const size_t start = at + directive.size();
    const size_t end = text.find('"', start);
    result.append(text.substr(0, at + 1)).append(kernel_source(text.substr(start, end - start)));
    text.remove_prefix(end + 1);
  }
  return result.append(text);
}

}  // namespace tilewright::kernels
