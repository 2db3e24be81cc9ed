// A template's exercise on real arrays: known inputs, and outputs between guard zones.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include <tilewright/execution.hpp>

#include "tuner/search/task.hpp"

namespace tilewright::tuner {

/// Launches a statement, in whichever way is being tested.
using Launcher = std::function<void(const Statement&)>;

/// The value nearest to this one that the dtype holds.
double rounded_to(DType dtype, double value);

/// Whether an output's element is as it was before the launch.
bool is_poison(DType dtype, double value);

double largest_finite(std::span<const double> values);
/// Two NaNs agree.
bool are_within(std::span<const double> found, std::span<const double> expected, double allowed);

/// Where an input's random elements lie.
kernels::Bounds range_of(const kernels::Filling& filling, DType dtype, const Sizes& sizes);
/// Uniform numbers, which are whole unless the dtype is a float.
std::vector<double> draw_within(kernels::Bounds range, DType dtype, size_t seed, int64_t count);

std::vector<double> read_doubles(const Array& array);
/// `count` elements that repeat `values`.
std::vector<char> encode_elements(DType dtype, std::span<const double> values, int64_t count);

/// Every shape is a view of the same arrays, which grow as needed. An input's elements depend only
/// on their place.
class Operands {
 public:
  /// The elements of each output.
  using Outputs = std::vector<std::vector<double>>;

  /// The inputs hold random numbers, or else `element` everywhere. The exercise has its first
  /// pattern, unless one is named.
  Operands(Context context, DType dtype, std::optional<double> element = std::nullopt,
           std::string pattern = "");

  Statement statement(const Template& tmpl, const Sizes& sizes);
  /// The outputs that `statement` writes.
  std::vector<Array> targets(const Template& tmpl, const Sizes& sizes);
  DType output_dtype(const Template& tmpl, size_t index) const;
  /// What the inputs hold, exactly, unless the exercise gives their forms. Valid until the next
  /// call of any method.
  std::vector<std::span<const double>> host_inputs(const Template& tmpl, const Sizes& sizes);

  /// Poisons the outputs, launches the statement, and reads them. Nothing if it wrote outside them.
  std::optional<Outputs> run(const Template& tmpl, const Sizes& sizes, const Launcher& launch);

 private:
  /// The first `count` of `values_`, which grows as needed.
  std::span<const double> values(int64_t count);
  Array make_input(size_t index, int64_t length);
  Array formed_input(size_t index, const kernels::OperandForm& form, const Sizes& sizes,
                     int64_t length);

  Context context_;
  DType dtype_;
  std::optional<double> element_;
  std::string pattern_;
  /// One sequence, in which each input starts a little later than the one before.
  std::vector<double> values_;
  Random random_{1};
  std::vector<Array> inputs_;
  std::vector<Array> outputs_;
  /// Inputs that have a form of their own, by their number.
  struct Formed {
    Array all;
    kernels::Bounds range;
  };
  std::map<size_t, Formed> formed_;
};

}  // namespace tilewright::tuner
