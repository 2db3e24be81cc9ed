// One entry to tune, and what the parts of the tuner need to know of it.
#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "kernel/registry.hpp"
#include "profile/profile.hpp"
#include "tuner/search/shapes.hpp"

namespace tilewright::tuner {

using kernels::Registry;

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

  /// Whether the user gave each shape with --shape.
  bool has_named_shapes() const { return !is_broad && weights.empty(); }
  /// Whether calls of its template and dtype have a precision.
  bool has_precision() const;
  double weight(size_t shape) const { return weights.empty() ? 1 : weights[shape]; }
  /// The template, the dtype, and the precision unless it is `ieee`.
  std::string name() const;
  kernels::Problem problem(const Sizes& sizes = {}) const;
  /// Whether a valid candidate can run at these sizes, which a user's constraints may forbid.
  bool fits(const Candidate& candidate, const Sizes& sizes, const DeviceInfo& device) const;
};

/// With no shapes.
Task task_of(const profile::Entry& entry, const Registry& templates);
/// Each task's name, shapes and calls.
std::string describe(const std::vector<Task>& tasks);

/// The templates of a family, or the one with this name. Throws ValueError.
std::vector<const Template*> templates_named(const std::string& name, const Registry& templates);

inline constexpr std::array tunable_dtypes{float32, float64, float16, bfloat16,
                                           int32,   int64,   uint32,  uint64};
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
