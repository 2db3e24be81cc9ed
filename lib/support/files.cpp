#include "support/files.hpp"

#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <random>

#include <fmt/core.h>
#include <tilewright/error.hpp>

#include "support/text.hpp"

namespace tilewright::support {
namespace {

namespace fs = std::filesystem;

struct Close {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, Close>;

[[noreturn]] void fail(std::string_view action, const fs::path& path, int code) {
  throw Error(fmt::format("{}: cannot {}: {}", path.string(), action,
                          std::generic_category().message(code)));
}

bool write_all(const File& file, std::string_view text) {
  return std::fwrite(text.data(), 1, text.size(), file.get()) == text.size() &&
         std::fflush(file.get()) == 0;
}

fs::path user_folder(const char* variable, const char* under_home) {
  if (const std::string base = environment(variable); !base.empty()) {
    return fs::path(base) / "tilewright";
  }
  const std::string home = environment("HOME");
  return home.empty() ? fs::path() : fs::path(home) / under_home / "tilewright";
}

}  // namespace

std::string read_file(const fs::path& path, size_t max_bytes) {
  const File file(std::fopen(path.c_str(), "rbe"));
  if (!file) fail("read", path, errno);
  std::string text;
  std::array<char, 1 << 14> block{};
  while (const size_t length = std::fread(block.data(), 1, block.size(), file.get())) {
    text.append(block.data(), length);
    if (text.size() > max_bytes) {
      throw Error(
          fmt::format("{}: larger than the limit of {} MiB", path.string(), max_bytes >> 20));
    }
  }
  if (std::ferror(file.get()) != 0) fail("read", path, errno);
  return text;
}

void replace_file(const fs::path& path, std::string_view text, bool durable) {
  std::error_code ignored;  // Opening the draft reports what matters.
  const fs::file_status before = fs::status(path, ignored);
  // Renaming would put a plain file in the place of a pipe or a device.
  if (fs::is_other(before)) {
    const File file(std::fopen(path.c_str(), "wbe"));
    if (!file || !write_all(file, text)) fail("write", path, errno);
    return;
  }
  const fs::path real = fs::is_symlink(path, ignored) ? fs::weakly_canonical(path, ignored) : path;
  fs::create_directories(real.parent_path(), ignored);
  const fs::path draft = fmt::format("{}.{:08x}.part", real.string(), std::random_device()());
  const File file(std::fopen(draft.c_str(), "wbxe"));
  if (!file) fail("write", path, errno);
  if (fs::is_regular_file(before)) fs::permissions(draft, before.permissions(), ignored);
  if (!write_all(file, text) || (durable && fsync(fileno(file.get())) != 0) ||
      std::rename(draft.c_str(), real.c_str()) != 0) {
    const int code = errno;
    fs::remove(draft, ignored);
    fail("write", path, code);
  }
}

fs::path data_folder() { return user_folder("XDG_DATA_HOME", ".local/share"); }
fs::path cache_folder() { return user_folder("XDG_CACHE_HOME", ".cache"); }

}  // namespace tilewright::support
