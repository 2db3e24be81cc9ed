#include "support/lockable_file.hpp"

#include "support/windows/win32.hpp"

namespace tilewright::support {
namespace {

/// A locked byte can be neither read nor written by others, so the lock is on one that no file has.
constexpr uint64_t lock_offset = uint64_t{1} << 62;
/// To WriteFile, this means the end of the file.
constexpr uint64_t end_offset = UINT64_MAX;

OVERLAPPED at_offset(uint64_t offset) {
  OVERLAPPED place{};
  place.Offset = static_cast<DWORD>(offset);
  place.OffsetHigh = static_cast<DWORD>(offset >> 32);
  return place;
}

HANDLE open_lockable(const std::filesystem::path& path, LockableFile::Mode mode) {
  if (mode == LockableFile::Mode::folder)
    return open_shared(path / ".tilewright.lock", GENERIC_READ, OPEN_ALWAYS, FILE_ATTRIBUTE_HIDDEN);
  return open_shared(path, GENERIC_READ | GENERIC_WRITE,
                     mode == LockableFile::Mode::create ? OPEN_ALWAYS : OPEN_EXISTING);
}

bool take_lock(std::intptr_t file, DWORD flags) {
  OVERLAPPED place = at_offset(lock_offset);
  return LockFileEx(to_handle(file), LOCKFILE_EXCLUSIVE_LOCK | flags, 0, 1, 0, &place);
}

}  // namespace

LockableFile::LockableFile(const std::filesystem::path& path, Mode mode)
    : native_(to_native(open_lockable(path, mode))),
      error_(error_of(to_handle(native_) != INVALID_HANDLE_VALUE)) {}

LockableFile::~LockableFile() {
  if (error_) return;
  unlock();  // Closing alone would release the lock only some time later.
  CloseHandle(to_handle(native_));
}

void LockableFile::lock() const { take_lock(native_, 0); }

LockableFile::LockResult LockableFile::lock_if_free() const {
  if (take_lock(native_, LOCKFILE_FAIL_IMMEDIATELY)) return LockResult::locked;
  return GetLastError() == ERROR_LOCK_VIOLATION ? LockResult::held_by_another : LockResult::failed;
}

void LockableFile::unlock() const {
  OVERLAPPED place = at_offset(lock_offset);
  UnlockFileEx(to_handle(native_), 0, 1, 0, &place);
}

int64_t LockableFile::size() const {
  LARGE_INTEGER bytes{};
  const bool is_file = GetFileType(to_handle(native_)) == FILE_TYPE_DISK;
  return is_file && GetFileSizeEx(to_handle(native_), &bytes) ? bytes.QuadPart : 0;
}

std::string LockableFile::read(int64_t offset, size_t length) const {
  if (offset >= size()) return "";
  std::string text(length, '\0');
  OVERLAPPED place = at_offset(offset);
  DWORD count = 0;
  ReadFile(to_handle(native_), text.data(), static_cast<DWORD>(length), &count, &place);
  text.resize(count);
  return text;
}

std::error_code LockableFile::append(std::string_view text) const {
  for (DWORD count = 0; !text.empty(); text.remove_prefix(count)) {
    OVERLAPPED place = at_offset(end_offset);
    if (!WriteFile(to_handle(native_), text.data(), static_cast<DWORD>(text.size()), &count,
                   &place))
      return last_error();
  }
  return {};
}

std::error_code LockableFile::truncate(int64_t size) const {
  FILE_END_OF_FILE_INFO end{};
  end.EndOfFile.QuadPart = size;
  return error_of(
      SetFileInformationByHandle(to_handle(native_), FileEndOfFileInfo, &end, sizeof end));
}

}  // namespace tilewright::support
