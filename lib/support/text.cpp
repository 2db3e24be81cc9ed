#include "support/text.hpp"

#include <charconv>

#include <fmt/core.h>

#include "support/environment.hpp"
#include "support/system.hpp"

namespace tilewright::support {
namespace {

constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";

std::string shift_letters(std::string_view text, char from, char to) {
  std::string result(text);
  for (char& c : result) {
    if (c >= from && c < from + 26) c = static_cast<char>(c - from + to);
  }
  return result;
}

/// Files that were joined end to end have a mark each.
std::string without_marks(std::string_view text) {
  std::string rest;
  for (size_t at = 0; (at = text.find(byte_order_mark)) != std::string_view::npos;) {
    rest += text.substr(0, at);
    text.remove_prefix(at + byte_order_mark.size());
  }
  return rest.append(text);
}

}  // namespace

std::string lower_case(std::string_view text) { return shift_letters(text, 'A', 'a'); }
std::string upper_case(std::string_view text) { return shift_letters(text, 'a', 'A'); }

Texts split(std::string_view text, char separator) {
  std::vector<std::string> pieces(1);
  for (const char c : text) {
    if (c == separator) {
      pieces.emplace_back();
    } else {
      pieces.back() += c;
    }
  }
  return pieces;
}

std::optional<int64_t> parse_integer(std::string_view text) {
  int64_t value = 0;
  const char* const end = text.data() + text.size();
  const auto result = std::from_chars(text.data(), end, value);
  if (result.ec != std::errc{} || result.ptr != end) return std::nullopt;
  return value;
}

std::string to_utf8(std::string_view bytes) {
  if (bytes.size() < 2) return std::string(bytes);
  if (bytes.starts_with("\xfe\xff") || bytes[0] == '\0')
    return without_marks(system::from_utf16(bytes, std::endian::big));
  if (bytes.starts_with("\xff\xfe") || bytes[1] == '\0')
    return without_marks(system::from_utf16(bytes, std::endian::little));
  return std::string(bytes.substr(bytes.starts_with(byte_order_mark) ? byte_order_mark.size() : 0));
}

std::string fingerprint(std::string_view text) {
  uint64_t hash = 0xcbf29ce484222325;
  for (const char c : text) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001b3;
  return fmt::format("{:016x}", hash);
}

std::string environment(const char* name) { return find_variable(name).value_or(""); }

}  // namespace tilewright::support
