#include <fcntl.h>
#include <io.h>

#include <array>
#include <random>

#include <fmt/core.h>

#include "support/system.hpp"
#include "support/windows/win32.hpp"

namespace tilewright::support::system {

namespace fs = std::filesystem;

std::FILE* open_file(const fs::path& path, Opening opening, std::error_code& error) {
  const bool reads = opening == Opening::read;
  const DWORD disposition = opening == Opening::create_new ? CREATE_NEW : OPEN_EXISTING;
  const HANDLE handle = open_shared(path, reads ? GENERIC_READ : GENERIC_WRITE, disposition);
  if (handle == INVALID_HANDLE_VALUE) {
    error = last_error();
    // Windows says only that access is denied.
    if (std::error_code ignored; fs::is_directory(path, ignored))
      error = std::make_error_code(std::errc::is_a_directory);
    return nullptr;
  }
  const int descriptor = _open_osfhandle(to_native(handle), _O_NOINHERIT);
  std::FILE* const file = descriptor < 0 ? nullptr : _fdopen(descriptor, reads ? "rb" : "wb");
  if (file != nullptr) return file;
  error = std::make_error_code(std::errc::too_many_files_open);
  if (descriptor < 0) {
    CloseHandle(handle);
  } else {
    _close(descriptor);
  }
  return nullptr;
}

std::error_code sync_file(std::FILE* file) {
  return error_of(FlushFileBuffers(to_handle(_get_osfhandle(_fileno(file)))));
}

// A file cannot be replaced while a reader or a virus scanner has it open, which is not for long.
std::error_code rename_file(const fs::path& from, const fs::path& to) {
  constexpr int attempts = 200;
  constexpr DWORD pause_milliseconds = 10;
  for (int attempt = 1; !MoveFileExW(from.c_str(), to.c_str(), MOVEFILE_REPLACE_EXISTING);
       ++attempt) {
    const DWORD cause = GetLastError();
    const bool is_in_use = cause == ERROR_ACCESS_DENIED || cause == ERROR_SHARING_VIOLATION;
    if (!is_in_use || attempt == attempts) return last_error();
    Sleep(pause_milliseconds);
  }
  return {};
}

std::error_code check_write_access(const fs::path& folder) {
  const Handle opened(
      open_shared(folder, FILE_ADD_FILE, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS));
  return error_of(opened.get() != INVALID_HANDLE_VALUE);
}

UsualFolder usual_data_folder() { return {"APPDATA", ""}; }
UsualFolder usual_cache_folder() { return {"LOCALAPPDATA", ""}; }

fs::path usual_temporary_folder() {
  std::array<wchar_t, MAX_PATH + 1> path{};
  GetTempPathW(path.size(), path.data());
  return path.data();
}

fs::path make_unique_folder(const fs::path& stem, std::error_code& error) {
  fs::path folder;
  do {
    folder = stem;
    folder += fmt::format("{:08x}", std::random_device()());
    error = error_of(CreateDirectoryW(folder.c_str(), nullptr));
  } while (error == std::errc::file_exists);
  return folder;
}

// Each user has a temporary folder of their own.
bool is_own_folder(const fs::path& path) {
  const DWORD kind = FILE_ATTRIBUTE_DIRECTORY | FILE_ATTRIBUTE_REPARSE_POINT;
  return (GetFileAttributesW(path.c_str()) & kind) == FILE_ATTRIBUTE_DIRECTORY;
}

}  // namespace tilewright::support::system
