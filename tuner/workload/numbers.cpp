#include "tuner/workload/numbers.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include <tilewright/error.hpp>

#include "support/csv.hpp"
#include "support/text.hpp"

namespace tilewright::tuner {
namespace {

constexpr std::array<std::string_view, 4> apostrophes{"'", "\xe2\x80\x99", "\x92", "_"};
constexpr size_t max_number_bytes = 64;

/// The marks that can only group digits all become spaces.
std::string with_plain_spaces(std::string text) {
  const auto replace = [&](std::string_view mark) {
    for (size_t at = text.find(mark); at != std::string::npos; at = text.find(mark, at + 1))
      text.replace(at, mark.size(), 1, ' ');
  };
  std::ranges::for_each(support::cell_spaces, replace);
  std::ranges::for_each(apostrophes, replace);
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

}  // namespace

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
