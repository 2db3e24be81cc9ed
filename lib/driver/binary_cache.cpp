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

/// The key and the binary, if the file is whole.
std::optional<std::string> read_contents(const fs::path& path) {
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored)) return std::nullopt;
  try {
    const std::string file = support::read_file(path, max_file_bytes);
    std::string rest = file.substr(std::min(fingerprint_length, file.size()));
    if (file.starts_with(support::fingerprint(rest))) return rest;
  } catch (const Error&) {
    // A file that cannot be read is as good as a damaged one.
  }
  return std::nullopt;
}

}  // namespace

fs::path BinaryCache::path_of(std::string_view key) const {
  return folder_ / (support::fingerprint(key) + ".bin");
}

std::optional<std::string> BinaryCache::load(std::string_view key) const {
  if (folder_.empty()) return std::nullopt;
  const fs::path path = path_of(key);
  const std::optional<std::string> contents = read_contents(path);
  if (!contents || contents->size() == key.size() || !contents->starts_with(key))
    return std::nullopt;
  std::error_code ignored;
  if (writable_) fs::last_write_time(path, fs::file_time_type::clock::now(), ignored);
  return contents->substr(key.size());
}

BinaryCache::Census BinaryCache::take_census(std::string_view prefix) const {
  Census census;
  for (const fs::directory_entry& file : fs::directory_iterator(folder_)) {
    if (file.path().extension() != ".bin") continue;
    const std::optional<std::string> contents = read_contents(file.path());
    ++(!contents                       ? census.damaged
       : contents->starts_with(prefix) ? census.fitting
                                       : census.foreign);
  }
  return census;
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
