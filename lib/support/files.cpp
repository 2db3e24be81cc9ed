#include "support/files.hpp"

#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <optional>
#include <random>

#include <fmt/core.h>
#include <tilewright/error.hpp>

#include "support/paths.hpp"
#include "support/system.hpp"
#include "support/text.hpp"

namespace tilewright::support {
namespace {

namespace fs = std::filesystem;

struct Close {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, Close>;

constexpr const char* data_variable = "XDG_DATA_HOME";
constexpr const char* cache_variable = "XDG_CACHE_HOME";

std::error_code stream_error() { return {errno, std::generic_category()}; }

[[noreturn]] void fail(std::string_view action, const fs::path& path, std::error_code error) {
  throw Error(fmt::format("{}: cannot {}: {}", path.string(), action, error.message()));
}

/// Leaves the file closed.
std::error_code write_file(const fs::path& path, system::Opening opening, std::string_view text,
                           bool durable, std::optional<fs::perms> permissions = {}) {
  std::error_code error;
  const File file(system::open_file(path, opening, error));
  if (!file) return error;
  if (std::error_code ignored; permissions) fs::permissions(path, *permissions, ignored);
  if (std::fwrite(text.data(), 1, text.size(), file.get()) != text.size() ||
      std::fflush(file.get()) != 0)
    return stream_error();
  return durable ? system::sync_file(file.get()) : std::error_code();
}

fs::path user_folder(const char* variable, const system::UsualFolder& usual) {
  if (const std::string base = environment(variable); !base.empty()) {
    return to_path(base) / "tilewright";
  }
  const std::string base = environment(usual.variable);
  return base.empty() ? fs::path() : to_path(base) / usual.below / "tilewright";
}

std::string why_no_folder(const char* variable, const system::UsualFolder& usual) {
  return fmt::format("neither {} nor {} is set", variable, usual.variable);
}

}  // namespace

std::string read_file(const fs::path& path, size_t max_bytes) {
  std::error_code error;
  const File file(system::open_file(path, system::Opening::read, error));
  if (!file) fail("read", path, error);
  std::string text;
  std::array<char, 1 << 14> block{};
  while (const size_t length = std::fread(block.data(), 1, block.size(), file.get())) {
    text.append(block.data(), length);
    if (text.size() > max_bytes) {
      throw Error(
          fmt::format("{}: larger than the limit of {} MiB", path.string(), max_bytes >> 20));
    }
  }
  if (std::ferror(file.get()) != 0) fail("read", path, stream_error());
  return text;
}

void replace_file(const fs::path& path, std::string_view text, bool durable) {
  std::error_code ignored;  // Opening the draft reports what matters.
  const fs::file_status before = fs::status(path, ignored);
  // Renaming would put a plain file in the place of a pipe or a device.
  if (fs::is_other(before)) {
    if (const std::error_code error = write_file(path, system::Opening::overwrite, text, false))
      fail("write", path, error);
    return;
  }
  const fs::path real = fs::is_symlink(path, ignored) ? fs::weakly_canonical(path, ignored) : path;
  fs::create_directories(real.parent_path(), ignored);
  const fs::path draft = fs::path(real) += fmt::format(".{:08x}.part", std::random_device()());
  std::error_code error =
      write_file(draft, system::Opening::create_new, text, durable,
                 fs::is_regular_file(before) ? std::optional(before.permissions()) : std::nullopt);
  if (!error) error = system::rename_file(draft, real);
  if (!error) return;
  if (error != std::errc::file_exists) fs::remove(draft, ignored);
  fail("write", path, error);
}

std::error_code make_writable_folder(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  return error ? error : system::check_write_access(folder);
}

fs::path data_folder() { return user_folder(data_variable, system::usual_data_folder()); }
fs::path cache_folder() { return user_folder(cache_variable, system::usual_cache_folder()); }

std::string why_no_data_folder() {
  return why_no_folder(data_variable, system::usual_data_folder());
}
std::string why_no_cache_folder() {
  return why_no_folder(cache_variable, system::usual_cache_folder());
}

}  // namespace tilewright::support
