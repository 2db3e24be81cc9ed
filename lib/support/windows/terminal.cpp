#include "support/terminal.hpp"

#include <fcntl.h>
#include <io.h>

#include "support/windows/win32.hpp"

namespace tilewright::support {
namespace {

HANDLE handle_of(std::FILE* stream) { return to_handle(_get_osfhandle(_fileno(stream))); }

}  // namespace

void use_line_feeds() {
  for (std::FILE* const stream : {stdout, stderr}) _setmode(_fileno(stream), _O_BINARY);
}

bool is_terminal(std::FILE* stream) {
  DWORD mode = 0;
  return GetConsoleMode(handle_of(stream), &mode) &&
         SetConsoleMode(handle_of(stream), mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
}

void write_text(std::FILE* stream, std::string_view text) {
  if (DWORD mode = 0; !GetConsoleMode(handle_of(stream), &mode)) {
    std::fwrite(text.data(), 1, text.size(), stream);
    std::fflush(stream);  // Here even standard error has a buffer.
    return;
  }
  std::fflush(stream);
  const std::wstring wide = widen(text);
  DWORD written = 0;
  WriteConsoleW(handle_of(stream), wide.data(), static_cast<DWORD>(wide.size()), &written, nullptr);
}

}  // namespace tilewright::support
