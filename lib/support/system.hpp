// What each of posix/ and windows/ supplies to the portable files of this folder, and to no others.
#pragma once

#include <bit>
#include <cstdio>
#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>

namespace tilewright::support::system {

enum class Opening { read, overwrite, create_new };
/// In binary mode, and closed to child processes. Null after an error.
std::FILE* open_file(const std::filesystem::path& path, Opening opening, std::error_code& error);
/// Waits until what has been flushed is on the disk.
std::error_code sync_file(std::FILE* file);
/// In one step, also if `to` exists.
std::error_code rename_file(const std::filesystem::path& from, const std::filesystem::path& to);
/// Why this process may not add files to the folder, if it may not.
std::error_code check_write_access(const std::filesystem::path& folder);

/// A folder that is named by an environment variable.
struct UsualFolder {
  const char* variable;
  /// The way from there, which may be empty.
  const char* below;
};
UsualFolder usual_data_folder();
UsualFolder usual_cache_folder();
std::filesystem::path usual_temporary_folder();

/// Makes a folder whose path is `stem` and a few random characters.
std::filesystem::path make_unique_folder(const std::filesystem::path& stem, std::error_code& error);
/// Whether it is a folder of this user's, and no link.
bool is_own_folder(const std::filesystem::path& path);

/// Half of a surrogate pair becomes U+FFFD, and an odd byte at the end is dropped.
std::string from_utf16(std::string_view bytes, std::endian order);

}  // namespace tilewright::support::system
