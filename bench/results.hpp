/// What a run measured. Times are in microseconds for one call.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bench/job.hpp"

namespace bench {

struct Timing {
  std::string library;
  double microseconds = 0;
  /// See `Check`.
  double error = 0;
};

/// One problem of the suite, on every library.
struct Comparison {
  Problem problem;
  /// Tilewright's comes first.
  std::vector<Timing> timings{};
  std::vector<tilewright::StepInfo> steps{};
};

struct Bandwidth {
  Problem problem;
  double microseconds = 0;
  double gigabytes_per_second = 0;
  double copy_gigabytes_per_second = 0;

  double share() const { return gigabytes_per_second / copy_gigabytes_per_second; }
};

/// The host's time in one call.
struct Latency {
  std::string call;
  double microseconds = 0;
  double bare_microseconds = 0;
  /// The median of the differences, round by round.
  double overhead = 0;
};

/// The library's choice for one shape, and the fastest of it and the profile's finalists.
struct Choice {
  tilewright::StepInfo chosen;
  tilewright::Candidate best;
  double chosen_microseconds = 0;
  double best_microseconds = 0;
  /// Those that ran.
  int finalists = 0;

  double ratio() const { return best_microseconds / chosen_microseconds; }
};

struct Results {
  std::string device{};
  std::string platform{};
  std::string suite{};
  tilewright::DType dtype = tilewright::float32;
  std::vector<Library> libraries{};

  std::vector<Comparison> comparisons{};
  std::vector<Bandwidth> bandwidths{};
  std::vector<Latency> latencies{};
  std::vector<Choice> choices{};
  /// Wrong results and errors. What failed is missing from the lists above.
  std::vector<std::string> failures{};
};

}  // namespace bench
