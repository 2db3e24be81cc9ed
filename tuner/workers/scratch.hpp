// A folder under $TMPDIR for the workers' compiled kernels.
#pragma once

#include <filesystem>

#include "tuner/run/locked_file.hpp"

namespace tilewright::tuner {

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
  LockedFile lock_;
};

}  // namespace tilewright::tuner
