// One entry to tune, and what the parts of the tuner need to know of it.
#pragma once

#include <algorithm>
#include <array>
#include <memory>
#include <string>
#include <vector>

#include "kernel/registry.hpp"
#include "profile/profile.hpp"
#include "tuner/search/shapes.hpp"

namespace tilewright::tuner {

using kernels::Registry;

/// One step of a program, as its recording has it.
struct RecordedStep {
  /// See runtime/step_text.hpp.
  std::string graph;
  kernels::Problem problem;
  /// The least that a call must move.
  double bytes = 0;
  /// Its formula, for people.
  std::string expression{};
};
using RecordedSteps = std::vector<std::shared_ptr<const RecordedStep>>;

struct Task {
  const Template* tmpl = nullptr;
  DType dtype = float32;
  std::vector<Sizes> shapes{};
  /// Whether the shapes sample all that programs use, so that a selector can be fitted to them.
  bool is_broad = false;
  Precision precision = Precision::ieee;
  /// For a workload: how often it runs each shape, if that is known, and how much each matters.
  std::vector<int64_t> calls{};
  std::vector<double> weights{};
  /// As in profile::Entry. With a formula, each shape is timed on its recorded step, and else on
  /// the template's exercise.
  std::string pattern{};
  std::string formula{};
  RecordedSteps steps{};
  /// Sizes that keep changing. The shapes within each are samples, and take one candidate together.
  std::vector<profile::Coverage> ranges{};
  /// What the whole workload takes as it is, this task included; 0 if that is unknown.
  double workload_microseconds = 0;

  /// Null if there is none.
  std::shared_ptr<const RecordedStep> step_at(const Sizes& sizes) const;
  /// Null if the sizes are in none.
  const profile::Coverage* range_of(const Sizes& sizes) const;
  /// An entry that has the task's key, and nothing else.
  profile::Entry empty_entry() const;
  /// Whether the user gave each shape with --shape.
  bool has_named_shapes() const { return !is_broad && weights.empty(); }
  /// Whether calls of its template and dtype have a precision.
  bool has_precision() const;
  double weight(size_t shape) const { return weights.empty() ? 1 : weights[shape]; }
  /// The template, the dtype, the precision unless it is `ieee`, and any pattern or #formula.
  std::string name() const;
  kernels::Problem problem(const Sizes& sizes = {}) const;
  /// Whether a valid candidate can run at these sizes, which a user's constraints may forbid.
  bool fits(const Candidate& candidate, const Sizes& sizes, const DeviceInfo& device) const;
};

/// With no shapes.
Task task_of(const profile::Entry& entry, const Registry& templates);
/// The same from its name. Throws if that is none.
Task task_named(const std::string& name, const Registry& templates);
/// "12x64..1023".
std::string format_range(const Template& tmpl, const profile::Coverage& range);
/// Each task's name, shapes and calls.
std::string describe(const std::vector<Task>& tasks);

/// The templates of a family, or the one with this name. Throws ValueError.
std::vector<const Template*> templates_named(const std::string& name, const Registry& templates);

inline constexpr std::array tunable_dtypes{float32, float64, float16, bfloat16, int8,   int16,
                                           int32,   int64,   uint8,   uint16,   uint32, uint64};
bool is_tunable(DType dtype);

/// The list's size if the value is not in it.
template <class Value>
size_t position_in(const std::vector<Value>& list, const Value& value) {
  return std::find(list.begin(), list.end(), value) - list.begin();
}

template <class Value>
bool contains(const std::vector<Value>& list, const Value& value) {
  return position_in(list, value) < list.size();
}

/// Where the value stands in the list, to whose end it is added if it is new.
template <class Value>
size_t index_in(std::vector<Value>& list, const Value& value) {
  const size_t at = position_in(list, value);
  if (at == list.size()) list.push_back(value);
  return at;
}

/// Equal for two candidates if they run the same programs.
std::string program_key(const Template& tmpl, const Candidate& candidate);

/// The least that a call must move, and its arithmetic; 0 for a template that is bound by memory.
double bytes_moved(const Task& task, const Sizes& sizes);
double operations(const Task& task, const Sizes& sizes);

}  // namespace tilewright::tuner
