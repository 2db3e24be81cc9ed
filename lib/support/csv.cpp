#include "support/csv.hpp"

#include <algorithm>

namespace tilewright::support {
namespace {

std::string trimmed(std::string_view text) {
  for (size_t before = 0; before != text.size();) {
    before = text.size();
    for (const std::string_view space : cell_spaces) {
      if (text.starts_with(space)) text.remove_prefix(space.size());
      if (text.ends_with(space)) text.remove_suffix(space.size());
    }
  }
  return std::string(text);
}

/// A column may be headed '#', and a spreadsheet writes #REF!, #N/A or #### for a broken cell.
bool is_comment(const CsvRow& row) {
  const std::string& first = row.cells.front();
  if (!first.starts_with('#') || row.cells.size() == 1) return first.starts_with('#');
  return !first.ends_with('!') && !first.ends_with('?') && !first.ends_with('#') && first != "#N/A";
}

}  // namespace

bool CsvReader::skip_line_end() {
  const size_t length = rest_.starts_with("\r\n")                            ? 2
                        : rest_.starts_with('\r') || rest_.starts_with('\n') ? 1
                                                                             : 0;
  rest_.remove_prefix(length);
  line_ += length > 0 ? 1 : 0;
  return length > 0;
}

/// From after the opening quote to after the closing one.
void CsvReader::read_quoted(std::string& cell, CsvRow& row) {
  while (!rest_.empty()) {
    if (skip_line_end()) {
      cell += ' ';
      continue;
    }
    const char next = rest_.front();
    const bool is_doubled = rest_.starts_with("\"\"");
    rest_.remove_prefix(is_doubled ? 2 : 1);
    if (next == '"' && !is_doubled) return;
    cell += next;
  }
  row.is_cut = true;
}

CsvRow CsvReader::read_row() {
  CsvRow row{line_, {}};
  std::string cell;
  bool is_blank = true;
  const auto end_cell = [&] {
    if (row.cells.size() < max_columns) row.cells.push_back(trimmed(cell));
    cell.clear();
    is_blank = true;
  };
  while (!rest_.empty() && !skip_line_end()) {
    const char next = rest_.front();
    rest_.remove_prefix(1);
    if (next == separator_) {
      end_cell();
      continue;
    }
    if (next == '"' && is_blank) {
      read_quoted(cell, row);
    } else {
      cell += next;
    }
    is_blank = is_blank && next == ' ';
  }
  end_cell();
  return row;
}

std::optional<CsvRow> CsvReader::next() {
  while (!rest_.empty()) {
    CsvRow row = read_row();
    const bool is_blank = std::all_of(row.cells.begin(), row.cells.end(),
                                      [](const auto& cell) { return cell.empty(); });
    if (row.is_cut || (!is_comment(row) && !is_blank)) return row;
  }
  return std::nullopt;
}

}  // namespace tilewright::support
