#include "support/channel.hpp"

#include <array>

namespace tilewright::support {

bool Channel::send_line(const std::string& line) const {
  const std::string whole = line + '\n';
  for (std::string_view rest = whole; !rest.empty();) {
    const std::optional<size_t> count = send_some(rest);
    if (!count) return false;
    rest.remove_prefix(*count);
  }
  return true;
}

std::optional<std::string> Channel::receive_line() const {
  std::string line;
  std::array<char, 1 << 14> block{};
  while (!line.ends_with('\n')) {
    const std::optional<size_t> count = receive_some(block);
    if (!count) return std::nullopt;
    line.append(block.data(), *count);
  }
  return line;
}

}  // namespace tilewright::support
