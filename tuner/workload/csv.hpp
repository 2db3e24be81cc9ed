// CSV as spreadsheets save it, and the numbers in its cells.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/arithmetic.hpp"

namespace tilewright::tuner {

/// Later cells of a row are passed over.
constexpr size_t max_columns = 1024;

struct CsvRow {
  /// Where it starts, from 1.
  size_t line = 0;
  /// Without quotes, and without spaces at their ends.
  std::vector<std::string> cells;
  /// Whether the text ended inside quotes.
  bool is_cut = false;
};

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

/// Reads 4096, 4096.0, 4,096, 4.096, 4 096, 4'096 and 4.096E+03 alike. Throws ValueError that says
/// why the cell is not a whole number from 0 to 2^53, or can be read in two ways.
int64_t parse_whole_number(std::string_view cell, char separator);

}  // namespace tilewright::tuner
