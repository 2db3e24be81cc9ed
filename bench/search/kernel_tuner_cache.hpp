// Kernel Tuner's cache files, which hold the time of each configuration of one kernel at one size.
#pragma once

#include <string>
#include <string_view>

#include "bench/search/recording.hpp"

namespace bench {

bool is_kernel_tuner_cache(std::string_view text);

/// Every parameter is compiled, and a configuration that the file lacks is invalid. The untuned
/// choice is the one with the lowest values that works. Throws Error that starts with `file`.
Recording parse_kernel_tuner_cache(std::string text, const std::string& file);

}  // namespace bench
