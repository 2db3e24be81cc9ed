// CSV as spreadsheets save it and people type it.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/arithmetic.hpp"

namespace tilewright::support {

/// Later cells of a row are passed over.
constexpr size_t max_columns = 1024;

/// The spaces that a cell may hold: in UTF-8, and the last in Windows' code pages.
inline constexpr std::array<std::string_view, 6> cell_spaces{
    " ", "\t", "\xc2\xa0", "\xe2\x80\xaf", "\xef\xbb\xbf", "\xa0"};

struct CsvRow {
  /// Where it starts, from 1.
  size_t line = 0;
  /// Without quotes, and without spaces at their ends.
  std::vector<std::string> cells;
  /// Whether the text ended inside quotes.
  bool is_cut = false;
};

/// Text may follow a closing quote, as in the title `"Llama" layers`. libcsv would take the rest of
/// such a file for one cell.
class CsvReader {
 public:
  /// `text` is UTF-8, with any kind of line ending, and must outlive the reader.
  CsvReader(std::string_view text, char separator) : rest_(text), separator_(separator) {}

  /// The next row that is neither blank nor a comment, which starts with '#'.
  std::optional<CsvRow> next();

 private:
  bool skip_line_end();
  void read_quoted(std::string& cell, CsvRow& row);
  CsvRow read_row();

  std::string_view rest_;
  char separator_;
  size_t line_ = 1;
};

}  // namespace tilewright::support
