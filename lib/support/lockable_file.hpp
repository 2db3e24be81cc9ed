// An open file that processes take turns with. A lock goes with its process, however that ends.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>

#include "support/arithmetic.hpp"

namespace tilewright::support {

/// It works with std::lock_guard. Some network file systems have no locks, and nothing is locked
/// there.
class LockableFile {
 public:
  enum class Mode {
    /// A folder, only to lock it. Windows locks a hidden file in it instead.
    folder,
    /// A file that must exist.
    existing,
    /// A file that is made if it is missing.
    create,
  };
  enum class LockResult { locked, held_by_another, failed };

  LockableFile(const std::filesystem::path& path, Mode mode);
  LockableFile(const LockableFile&) = delete;
  LockableFile& operator=(const LockableFile&) = delete;
  ~LockableFile();

  /// Why it could not be opened, if it could not.
  std::error_code error() const { return error_; }

  /// Waits until no other process holds it.
  void lock() const;
  LockResult lock_if_free() const;
  void unlock() const;

  /// 0 for a pipe.
  int64_t size() const;
  /// Empty past the end, and for a pipe.
  std::string read(int64_t offset, size_t length) const;
  /// After an error, a part of the text may have been written.
  std::error_code append(std::string_view text) const;
  std::error_code truncate(int64_t size) const;

 private:
  /// A file descriptor, or a HANDLE.
  std::intptr_t native_;
  std::error_code error_;
};

}  // namespace tilewright::support
