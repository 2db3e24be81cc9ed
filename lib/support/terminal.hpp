// Text for a terminal or a pipe.
#pragma once

#include <cstdio>
#include <string>
#include <string_view>

namespace tilewright::support {

/// Text that a terminal shows and does not obey. Control characters, but for tabs and line feeds,
/// are spelt as in JSON ("\u001b"), and bytes that belong to no UTF-8 character as "\x9b".
std::string printable(std::string_view text);

/// Makes standard output and standard error end lines with a line feed alone, as on POSIX.
void use_line_feeds();

/// Whether the stream goes to a terminal that obeys ANSI's escape sequences.
bool is_terminal(std::FILE* stream);

/// Writes UTF-8 as it is, but so that a Windows console shows it whatever its code page.
void write_text(std::FILE* stream, std::string_view text);

/// Writes `printable(text)` to standard output, and flushes it.
void print(std::string_view text);

/// Flushes standard output. Throws Error, with the cause, if anything written to it has been lost.
void flush_output();

}  // namespace tilewright::support
