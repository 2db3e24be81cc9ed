// A file that one process holds at a time. The lock goes with the process, however that ends.
#pragma once

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>

namespace tilewright::tuner {

class LockedFile {
 public:
  /// `flags` are those of `open`, beside O_RDWR.
  LockedFile(const std::filesystem::path& path, int flags)
      : descriptor_(open(path.c_str(), flags | O_RDWR | O_CLOEXEC, 0666)),
        error_(descriptor_ < 0 ? errno : 0) {
    if (descriptor_ < 0) return;
    // Some network file systems have no locks; the file is then neither locked nor taken.
    is_locked_ = flock(descriptor_, LOCK_EX | LOCK_NB) == 0;
    is_taken_ = !is_locked_ && errno == EWOULDBLOCK;
  }
  LockedFile(const LockedFile&) = delete;
  LockedFile& operator=(const LockedFile&) = delete;
  ~LockedFile() {
    if (descriptor_ >= 0) close(descriptor_);
  }

  int descriptor() const { return descriptor_; }
  /// Why it could not be opened; 0 if it was.
  int error() const { return error_; }
  bool is_locked() const { return is_locked_; }
  /// Whether another process holds it.
  bool is_taken() const { return is_taken_; }

 private:
  int descriptor_;
  int error_;
  bool is_locked_ = false;
  bool is_taken_ = false;
};

}  // namespace tilewright::tuner
