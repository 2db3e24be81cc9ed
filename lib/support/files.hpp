// Reading and writing whole files, and the user's folders.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>

namespace tilewright::support {

/// Throws Error that names the file and the cause, also if it is longer than `max_bytes`.
std::string read_file(const std::filesystem::path& path, size_t max_bytes);

/// Makes missing folders, and replaces the file in one step: a reader, or a crash, finds the old
/// text or the new. With `durable`, so does a power cut. Throws Error.
void replace_file(const std::filesystem::path& path, std::string_view text, bool durable);

/// Makes the folder if it is missing. Says why no file can be written in it, if none can.
std::error_code make_writable_folder(const std::filesystem::path& folder);

/// Where the user's profiles are; empty if there is no home.
std::filesystem::path data_folder();
/// Where compiled kernels are; empty if there is no home.
std::filesystem::path cache_folder();
/// Why those are empty: "neither XDG_DATA_HOME nor HOME is set".
std::string why_no_data_folder();
std::string why_no_cache_folder();

}  // namespace tilewright::support
