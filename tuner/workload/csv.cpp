#include "tuner/workload/csv.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include <tilewright/error.hpp>

#include "support/text.hpp"

namespace tilewright::tuner {
namespace {

/// In UTF-8, and the last in Windows' code pages.
constexpr std::array<std::string_view, 6> spaces{
    " ", "\t", "\xc2\xa0", "\xe2\x80\xaf", "\xef\xbb\xbf", "\xa0"};
constexpr std::array<std::string_view, 4> apostrophes{"'", "\xe2\x80\x99", "\x92", "_"};
constexpr size_t max_number_bytes = 64;

std::string trimmed(std::string_view text) {
  for (size_t before = 0; before != text.size();) {
    before = text.size();
    for (const std::string_view space : spaces) {
      if (text.starts_with(space)) text.remove_prefix(space.size());
      if (text.ends_with(space)) text.remove_suffix(space.size());
    }
  }
  return std::string(text);
}

/// The marks that can only group digits all become spaces.
std::string with_plain_spaces(std::string text) {
  const auto replace = [&](std::string_view mark) {
    for (size_t at = text.find(mark); at != std::string::npos; at = text.find(mark, at + 1))
      text.replace(at, mark.size(), 1, ' ');
  };
  std::for_each(spaces.begin(), spaces.end(), replace);
  std::for_each(apostrophes.begin(), apostrophes.end(), replace);
  return text;
}

/// The number that digits in groups spell: of three, or in India's way, of two before the last.
std::optional<int64_t> ungrouped(std::string_view text) {
  const size_t first = text.find_first_not_of("0123456789");
  if (first == std::string_view::npos) return support::parse_integer(text);
  if (first == 0 || first > 3 || text[0] == '0' ||
      std::string_view(" ,.").find(text[first]) == std::string_view::npos)
    return std::nullopt;
  const std::vector<std::string> groups = support::split(text, text[first]);
  std::string digits = groups.front();
  for (size_t at = 1; at < groups.size(); ++at) {
    if (groups[at].size() != 3 && (groups[at].size() != 2 || at + 1 == groups.size()))
      return std::nullopt;
    digits += groups[at];
  }
  return support::parse_integer(digits);
}

/// The number before a decimal mark that only zeros follow.
std::optional<int64_t> without_decimals(std::string_view text) {
  const size_t mark = text.find_last_not_of('0');
  if (mark == std::string_view::npos || (text[mark] != '.' && text[mark] != ',') ||
      text.find(text[mark]) != mark)
    return std::nullopt;
  return ungrouped(text.substr(0, mark));
}

std::optional<int64_t> from_scientific(std::string text) {
  std::replace(text.begin(), text.end(), ',', '.');
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || *end != '\0' || !(value >= 0 && value < 1e18) ||
      value != std::floor(value))
    return std::nullopt;
  return static_cast<int64_t>(value);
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

int64_t parse_whole_number(std::string_view cell, char separator) {
  if (cell.starts_with('+')) cell.remove_prefix(1);
  std::optional<int64_t> value;
  if (cell.size() <= max_number_bytes) {
    const std::string text = with_plain_spaces(std::string(cell));
    const std::optional<int64_t> grouped = ungrouped(text);
    const std::optional<int64_t> decimal = without_decimals(text);
    // Where commas part the cells, a comma is not the decimal mark.
    if (grouped && decimal && !(separator == ',' && text.find(',') != std::string::npos))
      throw ValueError("it can be read in two ways; write it in plain digits");
    value = grouped ? grouped : decimal;
    if (!value && text.find_first_of("eE") != std::string::npos) value = from_scientific(text);
  }
  if (!value || *value < 0 || *value > int64_t{1} << 53)
    throw ValueError("it is not a whole number from 0 to 2^53");
  return *value;
}

}  // namespace tilewright::tuner
