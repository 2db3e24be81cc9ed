#include "support/terminal.hpp"

#include <unistd.h>

namespace tilewright::support {

void use_line_feeds() {}  // Nothing translates them here.

bool is_terminal(std::FILE* stream) { return isatty(fileno(stream)) != 0; }

void write_text(std::FILE* stream, std::string_view text) {
  std::fwrite(text.data(), 1, text.size(), stream);
}

}  // namespace tilewright::support
