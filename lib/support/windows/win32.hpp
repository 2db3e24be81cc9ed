// Windows' API, and what stands between it and the rest: text, errors and handles.
#pragma once

#ifndef NOMINMAX
#define NOMINMAX
#endif
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <system_error>

namespace tilewright::support {

// Between UTF-8 and UTF-16. What is malformed becomes U+FFFD.
std::wstring widen(std::string_view text);
std::string narrow(std::wstring_view text);

/// As the C library's error where there is a like one, so that messages read as on POSIX.
std::error_code last_error();
inline std::error_code error_of(BOOL succeeded) {
  return succeeded ? std::error_code() : last_error();
}

struct CloseIfValid {
  void operator()(HANDLE handle) const {
    if (handle != INVALID_HANDLE_VALUE) CloseHandle(handle);
  }
};
using Handle = std::unique_ptr<void, CloseIfValid>;

inline HANDLE to_handle(std::intptr_t native) { return reinterpret_cast<HANDLE>(native); }
inline std::intptr_t to_native(HANDLE handle) { return reinterpret_cast<std::intptr_t>(handle); }

/// As on POSIX, others may read, write, rename and remove the file while it is open.
HANDLE open_shared(const std::wstring& path, DWORD access, DWORD disposition,
                   DWORD flags = FILE_ATTRIBUTE_NORMAL);

/// The environment variable in which a child finds the handle of its channel.
constexpr const char* channel_variable = "TILEWRIGHT_CHANNEL";

}  // namespace tilewright::support
