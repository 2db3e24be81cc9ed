#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>

#include "support/posix/errors.hpp"
#include "support/system.hpp"

namespace tilewright::support::system {

namespace fs = std::filesystem;

std::FILE* open_file(const fs::path& path, Opening opening, std::error_code& error) {
  const char* const mode = opening == Opening::read        ? "rbe"
                           : opening == Opening::overwrite ? "wbe"
                                                           : "wbxe";
  std::FILE* const file = std::fopen(path.c_str(), mode);
  if (file == nullptr) error = last_error();
  return file;
}

std::error_code sync_file(std::FILE* file) { return error_of(fsync(fileno(file))); }

std::error_code rename_file(const fs::path& from, const fs::path& to) {
  return error_of(std::rename(from.c_str(), to.c_str()));
}

std::error_code check_write_access(const fs::path& folder) {
  return error_of(access(folder.c_str(), W_OK | X_OK));
}

UsualFolder usual_data_folder() { return {"HOME", ".local/share"}; }
UsualFolder usual_cache_folder() { return {"HOME", ".cache"}; }
fs::path usual_temporary_folder() { return "/tmp"; }

fs::path make_unique_folder(const fs::path& stem, std::error_code& error) {
  std::string name = stem.string() + "XXXXXX";
  if (mkdtemp(name.data()) == nullptr) error = last_error();
  return name;
}

bool is_own_folder(const fs::path& path) {
  struct stat status {};
  return lstat(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == getuid();
}

}  // namespace tilewright::support::system
