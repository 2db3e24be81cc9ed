// Every timing in a part of one variant's space. It stands by itself, so that it can be replayed
// with no device, and after the variant has changed.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "tuner/search/task.hpp"

namespace bench {

namespace tw = tilewright;
using Values = std::vector<int64_t>;

/// A parameter, and the values that were recorded.
struct Axis {
  std::string name;
  Values values;
};

/// Every combination of the axes' values; the last axis changes fastest.
std::vector<Values> combinations(const std::vector<Axis>& axes);
tw::Parameters named(const std::vector<Axis>& axes, const Values& values);
Values values_in(const std::vector<Axis>& axes, const tw::Parameters& parameters);

/// One program on one shape.
struct Timings {
  /// For each combination of the launch parameters, an index into `microseconds`. Many launch
  /// alike.
  std::vector<size_t> launches;
  std::vector<double> microseconds;
};

struct Recording {
  std::string device;
  /// Such as "gemm_nn float32, tiled".
  std::string subject;
  /// The parameters that need compiling, and those that only change the launch.
  std::vector<Axis> compiled;
  std::vector<Axis> launched;
  std::vector<tw::core::Sizes> shapes;
  /// For each shape, the untuned choices, best first.
  std::vector<std::vector<tw::Parameters>> untuned;
  /// By the values of `compiled`, for each shape. A program that failed has none.
  std::map<Values, std::vector<Timings>> programs;
};

/// The most combinations of launch parameters that a file can hold.
constexpr size_t max_launches = 26;

void write_recording(const Recording& recording, const std::string& file);
/// Also reads Kernel Tuner's cache files. Throws Error with the file, the place and the cause.
Recording read_recording(const std::string& file);

}  // namespace bench
