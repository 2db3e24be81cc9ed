#include "support/lockable_file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "support/posix/errors.hpp"

namespace tilewright::support {
namespace {

int flags_for(LockableFile::Mode mode) {
  if (mode == LockableFile::Mode::folder) return O_RDONLY;
  return O_RDWR | O_APPEND | (mode == LockableFile::Mode::create ? O_CREAT : 0);
}

}  // namespace

LockableFile::LockableFile(const std::filesystem::path& path, Mode mode)
    : native_(open(path.c_str(), flags_for(mode) | O_CLOEXEC, 0666)) {
  if (native_ < 0) error_ = last_error();
}

LockableFile::~LockableFile() {
  if (native_ >= 0) close(native_);
}

void LockableFile::lock() const {
  while (flock(native_, LOCK_EX) != 0 && errno == EINTR) {
  }
}

LockableFile::LockResult LockableFile::lock_if_free() const {
  if (flock(native_, LOCK_EX | LOCK_NB) == 0) return LockResult::locked;
  return errno == EWOULDBLOCK ? LockResult::held_by_another : LockResult::failed;
}

void LockableFile::unlock() const { flock(native_, LOCK_UN); }

int64_t LockableFile::size() const { return std::max<int64_t>(lseek(native_, 0, SEEK_END), 0); }

std::string LockableFile::read(int64_t offset, size_t length) const {
  std::string text(length, '\0');
  text.resize(std::max<ssize_t>(pread(native_, text.data(), length, offset), 0));
  return text;
}

std::error_code LockableFile::append(std::string_view text) const {
  while (!text.empty()) {
    const ssize_t count = write(native_, text.data(), text.size());
    if (count < 0 && errno != EINTR) return last_error();
    text.remove_prefix(std::max<ssize_t>(count, 0));
  }
  return {};
}

std::error_code LockableFile::truncate(int64_t size) const {
  return error_of(ftruncate(native_, size));
}

}  // namespace tilewright::support
