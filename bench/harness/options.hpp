/// The command line.
#pragma once

#include <algorithm>
#include <optional>
#include <set>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "bench/harness/mode.hpp"

namespace bench {

struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// See `usage`.
struct Options {
  std::set<std::string> sections;
  std::set<std::string> peers{"cublas", "openblas", "clblast", "cub", "std"};
  /// At least one.
  std::vector<Mode> modes;
  std::string suite;
  std::string shapes_file;
  std::string profile_file;
  std::string template_file;
  std::string json_file;
  std::optional<int> rounds;
  int elements = 1 << 26;
  int jobs = 1;
  /// Set in a child process, which compiles this one of `jobs` shares of the kernels.
  std::optional<int> worker;
  bool verbose = false;
  bool help = false;

  bool has_blas_mode() const { return std::ranges::any_of(modes, &Mode::is_blas); }
  bool is_share_of_worker(std::size_t program) const {
    return static_cast<int>(program % jobs) == worker;
  }
};

extern const std::string_view usage;

/// Throws UsageError.
Options parse_options(const std::vector<std::string>& arguments);

}  // namespace bench
