#include "support/system.hpp"
#include "support/windows/win32.hpp"

namespace tilewright::support::system {

std::string from_utf16(std::string_view bytes, std::endian order) {
  const size_t high = order == std::endian::big ? 0 : 1;
  std::wstring units;
  for (; bytes.size() >= 2; bytes.remove_prefix(2)) {
    units += static_cast<wchar_t>(static_cast<unsigned char>(bytes[high]) << 8 |
                                  static_cast<unsigned char>(bytes[1 - high]));
  }
  return narrow(units);
}

}  // namespace tilewright::support::system
