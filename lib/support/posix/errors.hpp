// The errors of POSIX calls.
#pragma once

#include <cerrno>
#include <system_error>

namespace tilewright::support {

inline std::error_code last_error() { return {errno, std::generic_category()}; }

/// For a call that returns 0 if it succeeds.
inline std::error_code error_of(int result) {
  return result == 0 ? std::error_code() : last_error();
}

}  // namespace tilewright::support
