#include "support/scratch.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>

#include <fmt/core.h>
#include <tilewright/error.hpp>

#include "support/host.hpp"
#include "support/text.hpp"

namespace tilewright::support {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view prefix = "tilewright-tune-";
constexpr uintmax_t min_room = 4 << 20;

/// Locks may not reach across hosts that share the folder, so each host clears only its own.
std::string lock_name() { return fmt::format("{}.lock", host_name()); }

void remove_abandoned(const fs::path& base) {
  std::error_code failed;
  for (fs::directory_iterator at(base, failed), end; !failed && at != end; at.increment(failed)) {
    struct stat status {};
    if (!at->path().filename().string().starts_with(prefix) ||
        lstat(at->path().c_str(), &status) != 0 || !S_ISDIR(status.st_mode) ||
        status.st_uid != getuid())
      continue;
    std::error_code ignored;
    const LockableFile lock(at->path() / lock_name(), LockableFile::Mode::existing);
    if (lock.lock_if_free() == LockableFile::LockResult::locked)
      fs::remove_all(at->path(), ignored);
  }
}

fs::path make_folder() {
  const std::string variable = environment("TMPDIR");
  const fs::path base = fs::absolute(variable.empty() ? "/tmp" : variable);
  remove_abandoned(base);
  std::string name = base / fmt::format("{}XXXXXX", prefix);
  if (mkdtemp(name.data()) == nullptr)
    throw Error(fmt::format("cannot make the scratch folder {}: {}", name, std::strerror(errno)));
  return name;
}

}  // namespace

// The lock gets its name only once it is held.
Scratch::Scratch() : path_(make_folder()), lock_(path_ / "new", LockableFile::Mode::create) {
  lock_.lock();
  std::error_code ignored;
  fs::rename(path_ / "new", path_ / lock_name(), ignored);
}

Scratch::~Scratch() {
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
