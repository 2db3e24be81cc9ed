#include "support/terminal.hpp"

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cstdio>
#include <cstring>

#include <fmt/core.h>
#include <tilewright/error.hpp>

namespace tilewright::support {
namespace {

/// The bytes of the UTF-8 character that the text starts with; 0 if it starts with none.
size_t character_length(std::string_view text) {
  const auto first = static_cast<unsigned char>(text[0]);
  if (first < 0x80) return 1;
  const size_t length = std::countl_one(first);
  if (first < 0xc2 || length > 4 || length > text.size()) return 0;
  const auto continues = [](unsigned char c) { return (c & 0xc0) == 0x80; };
  return std::ranges::all_of(text.substr(1, length - 1), continues) ? length : 0;
}

}  // namespace

std::string printable(std::string_view text) {
  std::string shown;
  while (!text.empty()) {
    const size_t length = character_length(text);
    const auto first = static_cast<unsigned char>(text[0]);
    // U+0080 to U+009F are controls too, and each is 0xc2 and then its own number.
    const auto code = first == 0xc2 && length == 2 ? static_cast<unsigned char>(text[1]) : first;
    if (length == 0) {
      shown += fmt::format("\\x{:02x}", first);
    } else if ((code < ' ' && code != '\n' && code != '\t') || (code >= 0x7f && code < 0xa0)) {
      shown += fmt::format("\\u{:04x}", code);
    } else {
      shown += text.substr(0, length);
    }
    text.remove_prefix(std::max<size_t>(length, 1));
  }
  return shown;
}

void print(std::string_view text) {
  write_text(stdout, printable(text));
  flush_output();
}

void flush_output() {
  if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) return;
  // An earlier write may be the one that failed, and its cause is gone. Another one meets it again.
  errno = EIO;
  std::fputc('\n', stdout);
  std::fflush(stdout);
  throw Error(fmt::format("cannot write to standard output: {}", std::strerror(errno)));
}

}  // namespace tilewright::support
