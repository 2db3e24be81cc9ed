#include "driver/binary_cache.hpp"

#include <algorithm>
#include <tuple>
#include <vector>

#include <tilewright/error.hpp>

#include "support/files.hpp"
#include "support/text.hpp"

// A file is: the fingerprint of the rest, the key, the binary. Drivers crash on damaged binaries,
// hence the fingerprint; two keys can share a file name, hence the key.

namespace tilewright::driver {
namespace {

namespace fs = std::filesystem;

constexpr size_t fingerprint_length = 16;
constexpr size_t max_file_bytes = 64 << 20;
constexpr std::uintmax_t max_total_bytes = 512 << 20;
constexpr size_t stores_per_trim = 64;

}  // namespace

fs::path BinaryCache::path_of(std::string_view key) const {
  return folder_ / (support::fingerprint(key) + ".bin");
}

std::optional<std::string> BinaryCache::load(std::string_view key) const {
  std::error_code ignored;
  const fs::path path = path_of(key);
  if (folder_.empty() || !fs::is_regular_file(path, ignored)) return std::nullopt;
  std::string file;
  try {
    file = support::read_file(path, max_file_bytes);
  } catch (const Error&) {
    return std::nullopt;
  }
  if (file.size() <= fingerprint_length + key.size()) return std::nullopt;
  const std::string_view rest = std::string_view(file).substr(fingerprint_length);
  if (!file.starts_with(support::fingerprint(rest)) || !rest.starts_with(key)) return std::nullopt;
  fs::last_write_time(path, fs::file_time_type::clock::now(), ignored);
  return std::string(rest.substr(key.size()));
}

void BinaryCache::store(std::string_view key, std::string_view binary) {
  if (!writable_) return;
  const std::string rest = std::string(key).append(binary);
  try {
    support::replace_file(path_of(key), support::fingerprint(rest) + rest, false);
  } catch (const Error&) {
    writable_ = false;
    return;
  }
  if (stored_++ % stores_per_trim == 0) trim();
}

void BinaryCache::trim() const {
  std::vector<std::tuple<fs::file_time_type, std::uintmax_t, fs::path>> files;
  std::uintmax_t total = 0;
  std::error_code failed;
  for (fs::directory_iterator at(folder_, failed), end; !failed && at != end;
       at.increment(failed)) {
    std::error_code gone;
    const std::uintmax_t bytes = at->file_size(gone);
    if (gone) continue;
    files.emplace_back(at->last_write_time(gone), bytes, at->path());
    total += bytes;
  }
  std::sort(files.begin(), files.end());
  for (const auto& [time, bytes, path] : files) {
    if (total <= max_total_bytes) break;
    fs::remove(path, failed);
    total -= bytes;
  }
}

}  // namespace tilewright::driver
