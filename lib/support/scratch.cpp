#include "support/scratch.hpp"

#include <fmt/core.h>
#include <tilewright/error.hpp>

#include "support/host.hpp"
#include "support/paths.hpp"
#include "support/system.hpp"
#include "support/text.hpp"

namespace tilewright::support {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view prefix = "tilewright-tune-";
constexpr uintmax_t min_room = 4 << 20;

/// Locks may not reach across hosts that share the folder, so each host clears only its own.
fs::path lock_name() { return to_path(fmt::format("{}.lock", host_name())); }

bool is_abandoned(const fs::path& folder) {
  return folder.filename().string().starts_with(prefix) && system::is_own_folder(folder) &&
         LockableFile(folder / lock_name(), LockableFile::Mode::existing).lock_if_free() ==
             LockableFile::LockResult::locked;
}

void remove_abandoned(const fs::path& base) {
  std::error_code failed;
  for (fs::directory_iterator at(base, failed), end; !failed && at != end; at.increment(failed)) {
    if (std::error_code ignored; is_abandoned(at->path())) fs::remove_all(at->path(), ignored);
  }
}

fs::path make_folder() {
  const std::string variable = environment("TMPDIR");
  const fs::path base =
      fs::absolute(variable.empty() ? system::usual_temporary_folder() : to_path(variable));
  remove_abandoned(base);
  std::error_code error;
  fs::path folder = system::make_unique_folder(base / prefix, error);
  if (error) {
    throw Error(
        fmt::format("cannot make the scratch folder {}: {}", folder.string(), error.message()));
  }
  return folder;
}

}  // namespace

// The lock gets its name only once it is held.
Scratch::Scratch()
    : path_(make_folder()), lock_(std::in_place, path_ / "new", LockableFile::Mode::create) {
  lock_->lock();
  std::error_code ignored;
  fs::rename(path_ / "new", path_ / lock_name(), ignored);
}

Scratch::~Scratch() {
  lock_.reset();  // Windows removes no folder that holds an open file.
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

void Scratch::check_room() const {
  std::error_code failed;
  const fs::space_info space = fs::space(path_, failed);
  if (failed || space.capacity == 0 || space.available >= min_room) return;
  throw Error(fmt::format("the disk that holds {} is full; free some space, or set TMPDIR",
                          path_.parent_path().string()));
}

}  // namespace tilewright::support
