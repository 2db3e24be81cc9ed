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
  /// How many of a folder's files are of each kind.
  struct Census {
    int fitting = 0;
    int foreign = 0;
    int damaged = 0;
  };

  /// An empty path turns the cache off.
  explicit BinaryCache(std::filesystem::path folder, bool writable = true)
      : folder_(std::move(folder)), writable_(writable && !folder_.empty()) {}

  /// `key` holds all that the binary depends on: device, driver, options and source.
  std::optional<std::string> load(std::string_view key) const;
  void store(std::string_view key, std::string_view binary);
  /// False once a store has failed; fetching a binary to store can cost as much as compiling.
  bool writable() const { return writable_; }
  const std::filesystem::path& folder() const { return folder_; }
  /// Reads every file. One fits if its key starts with `prefix`. Throws filesystem_error.
  Census take_census(std::string_view prefix) const;

 private:
  std::filesystem::path path_of(std::string_view key) const;
  void trim() const;

  std::filesystem::path folder_;
  bool writable_;
  size_t stored_ = 0;
};

}  // namespace tilewright::driver
