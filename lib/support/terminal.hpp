// Text for a terminal or a pipe.
#pragma once

#include <string>
#include <string_view>

namespace tilewright::support {

/// Text that a terminal shows and does not obey. Control characters, but for tabs and line feeds,
/// are spelt as in JSON ("\u001b"), and bytes that belong to no UTF-8 character as "\x9b".
std::string printable(std::string_view text);

/// Writes `printable(text)` to standard output, and flushes it.
void print(std::string_view text);

/// Flushes standard output. Throws Error, with the cause, if anything written to it has been lost.
void flush_output();

}  // namespace tilewright::support
