// Compiled programs on disk, shared between processes.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace tilewright::driver {

/// One file for each program. A file that is missing, damaged or cannot be written is a miss and
/// never an error. Past a total size, the files that were used longest ago go.
class BinaryCache {
 public:
  /// An empty path turns the cache off.
  explicit BinaryCache(std::filesystem::path folder)
      : folder_(std::move(folder)), writable_(!folder_.empty()) {}

  /// `key` holds all that the binary depends on: device, driver, options and source.
  std::optional<std::string> load(std::string_view key) const;
  void store(std::string_view key, std::string_view binary);
  /// False once a store has failed; fetching a binary to store can cost as much as compiling.
  bool writable() const { return writable_; }

 private:
  std::filesystem::path path_of(std::string_view key) const;
  void trim() const;

  std::filesystem::path folder_;
  bool writable_;
  size_t stored_ = 0;
};

}  // namespace tilewright::driver
