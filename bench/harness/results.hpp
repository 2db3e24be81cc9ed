/// What a run measured. Times are in microseconds for one call.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "bench/harness/job.hpp"
#include "bench/harness/timing.hpp"

namespace bench {

struct Timing : Times {
  std::string library;
  /// See `Check`.
  double error = 0;
};

/// One problem of the suite, on every library.
struct Comparison {
  BlasProblem problem;
  /// Of the operands.
  int copies = 1;
  /// Tilewright's comes first.
  std::vector<Timing> timings{};
  std::vector<tilewright::StepInfo> steps{};

  const Timing* find(std::string_view library) const {
    for (const Timing& timing : timings) {
      if (timing.library == library) return &timing;
    }
    return nullptr;
  }
};

struct Bandwidth {
  BlasProblem problem;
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
struct ChoiceResult {
  tilewright::StepInfo chosen;
  tilewright::Candidate best;
  double chosen_microseconds = 0;
  double best_microseconds = 0;
  /// Those that ran.
  int finalists = 0;

  double ratio() const { return best_microseconds / chosen_microseconds; }
};

/// Two ways to one result, or nearly so, that should take the same time.
struct TimedPair {
  std::string name;
  double microseconds = 0;
  double baseline_microseconds = 0;

  double ratio() const { return microseconds / baseline_microseconds; }
};

/// One product with a bias and an activation.
struct Epilogue {
  BlasProblem product;
  Activation activation = Activation::relu;
  double microseconds = 0;
  double bare_microseconds = 0;
  std::int64_t launches = 0;
  std::int64_t bare_launches = 0;
  std::vector<tilewright::StepInfo> steps{};
  /// cuBLASLt's time for the same.
  std::optional<double> peer_microseconds{};

  double ratio() const { return microseconds / bare_microseconds; }
};

/// One library's errors on one kind of data. The first two count finite results only.
struct Accuracy {
  std::string data;
  std::string library;
  /// The 2-norm of the errors over that of the exact results.
  double error = 0;
  /// The largest error of an element, over the sum of its terms' magnitudes.
  double worst = 0;
  /// The share of results that are infinite or NaN, though none should be.
  double not_finite = 0;
};

/// What one library makes of infinities and NaN.
struct NonFinite {
  std::string library;
  /// What a sum met, and what it gave: "inf", "-inf", "nan" or "finite".
  std::vector<std::pair<std::string, std::string>> outcomes{};
  bool as_ieee = true;
};

struct ScanResult {
  tw::DType dtype = tw::float32;
  std::int64_t elements = 0;
  double microseconds = 0;
  /// As a share of the input.
  double extra_memory = 0;
  std::optional<Timing> peer{};
};

struct ModeResults {
  Mode mode;
  std::vector<Contender> libraries{};
  std::vector<Comparison> comparisons{};
  /// The same through CLBlast's interface, whose timing comes first.
  std::vector<Comparison> drop_in{};
  std::vector<Epilogue> epilogues{};
  std::vector<Bandwidth> bandwidths{};
  std::vector<Latency> latencies{};
  std::vector<ChoiceResult> choices{};
  std::vector<Accuracy> accuracies{};
  std::vector<NonFinite> non_finite{};
};

struct Results {
  std::string device{};
  std::string platform{};
  std::string suite{};
  /// How times are taken, in words.
  std::string method{};

  std::vector<ModeResults> modes{};
  std::vector<ScanResult> scans{};
  /// The baseline is the same built-in expression.
  std::vector<TimedPair> functors{};
  /// Wrong results and errors. What failed is missing from the lists above.
  std::vector<std::string> failures{};
};

}  // namespace bench
