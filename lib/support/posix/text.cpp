#include <iconv.h>

#include <cerrno>
#include <cstdint>

#include <fmt/core.h>
#include <tilewright/error.hpp>

#include "support/system.hpp"

namespace tilewright::support::system {

std::string from_utf16(std::string_view bytes, std::endian order) {
  constexpr std::string_view replacement = "\xef\xbf\xbd";
  const char* const encoding = order == std::endian::big ? "UTF-16BE" : "UTF-16LE";
  iconv_t converter = iconv_open("UTF-8", encoding);
  if (reinterpret_cast<intptr_t>(converter) == -1)
    throw Error(fmt::format("the C library cannot decode {}; save the file as UTF-8", encoding));
  std::string text(bytes.size() / 2 * 3, '\0');
  char* from = const_cast<char*>(bytes.data());  // iconv only reads it.
  char* to = text.data();
  size_t left = bytes.size();
  size_t room = text.size();
  while (iconv(converter, &from, &left, &to, &room) == SIZE_MAX && errno == EILSEQ) {
    to += replacement.copy(to, room);
    room -= replacement.size();
    from += 2;
    left -= 2;
  }
  iconv_close(converter);
  text.resize(text.size() - room);
  return text;
}

}  // namespace tilewright::support::system
