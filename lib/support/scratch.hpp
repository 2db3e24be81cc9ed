// A temporary folder, under $TMPDIR if that is set, that goes with the tuning that made it.
#pragma once

#include <filesystem>
#include <optional>

#include "support/lockable_file.hpp"

namespace tilewright::support {

class Scratch {
 public:
  /// Also removes the folders of tunings that were killed.
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  const std::filesystem::path& path() const { return path_; }
  /// Throws Error if its disk is full.
  void check_room() const;

 private:
  std::filesystem::path path_;
  std::optional<LockableFile> lock_;
};

}  // namespace tilewright::support
