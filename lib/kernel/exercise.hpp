// How the tuner and the tests run a template and check its results, without knowing which it is.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "expression/node.hpp"
#include "kernel/problem.hpp"
#include "support/random.hpp"

namespace tilewright::kernels {

using expression::View;

/// The shape of each of some row-major arrays.
using Shapes = std::function<std::vector<Shape>(const Sizes&)>;

/// Arrays whose axes are these sizes. The size `batch`, if there is one, is an axis before all
/// others, unless it is 1.
Shapes with_axes(std::vector<std::vector<std::string>> arrays, std::string batch = "");

/// The elements of an exercise's arrays, on the host.
struct Outcome {
  std::vector<std::span<const double>> inputs;
  std::vector<std::span<const double>> outputs;
};

/// Random terms cannot show that a long sum stays accurate, since their rounding errors cancel.
/// Equal terms all round the same way, and their true sum is known without adding them.
struct LongSum {
  /// The size along which terms are added.
  std::string size;
  /// The first output's element number `at`, if every input element is `element`.
  std::function<double(const Sizes&, double element, int64_t at)> expected;
};

/// The distance from 1 to the next number; 0 for an integer dtype.
double epsilon_of(DType dtype);
/// How far the same sums in another order may differ, as a share of the largest result.
double reordering_error(DType dtype);

/// Both ends belong to it.
struct Bounds {
  double lowest;
  double highest;

  friend bool operator==(const Bounds&, const Bounds&) = default;
};

/// What an input holds. By default, random numbers from -1 to 1, or small integers.
struct Filling {
  std::function<Bounds(const Sizes&)> range{};
  /// In row-major order, repeated or cut to the input's length.
  std::shared_ptr<const std::vector<double>> data{};
};

struct OperandForm {
  /// If none, the problem's.
  std::optional<DType> dtype{};
  Filling filling{};
};

/// Sizes to tune for. Consecutive `index` values cycle through the kinds of shape.
/// `scale` is 1 for a large GPU, and less for slower devices.
using DrawSizes = std::function<Sizes(Random& random, size_t index, double scale)>;

/// Steps of one template that reach memory so differently from its others that other candidates
/// win. Each has an entry of its own in a profile, and the exercise has a form for each.
struct AccessPattern {
  std::string name;
  /// Optional: whether a step of these sizes can have the pattern.
  std::function<bool(const Sizes&)> occurs_at{};
  /// Optional: takes the place of the exercise's.
  DrawSizes draw{};
  /// Its share of the exercise's `budget_weight`.
  double share = 1;
};

/// A typical use of a template.
struct Exercise {
  Shapes inputs;
  Shapes outputs;
  /// The outputs, as expressions that the planner makes one step of, with this template.
  std::function<std::vector<View>(std::span<const View> inputs)> express;

  DrawSizes draw;
  /// With no size much above this, the reference is quick, and a variant still has several tiles.
  int64_t small_size = 400;
  /// How many drawn shapes it takes to cover their kinds well.
  size_t max_shapes = 45;
  /// Its share of a tuning's time, beside other templates'.
  double budget_weight = 2;

  /// How far an element of an output may be from the reference's.
  std::function<double(const Problem&)> tolerance = [](const Problem& problem) {
    return 4 * epsilon_of(problem.dtype);
  };
  /// Optional: whether an outcome is right, found on the host, in float64, and in time in
  /// proportion to the arrays' sizes. It serves where the reference would take too long.
  std::function<bool(const Problem&, const Outcome&)> check{};
  std::optional<LongSum> long_sum{};

  /// Optional: one for each input, and for each output.
  std::vector<OperandForm> input_forms{};
  std::vector<OperandForm> output_forms{};
  /// Takes the place of `express`, where the inputs do not tell the whole problem or its pattern.
  std::function<std::vector<View>(const Context&, const Problem&, std::span<const View> inputs)>
      express_problem{};
  /// Where there is no `draw`, the only sizes that are known to make sense. Such an exercise is
  /// never run on sizes that the user did not give.
  std::vector<Sizes> shapes{};
  /// Optional: adds to the tolerance this much of the largest element of the reference's output.
  std::function<double(DType)> relative_tolerance{};
  /// Whether only an array at the start of a buffer reaches the kernels with no copy.
  bool needs_whole_buffers = false;
  /// None if one entry serves all the template's steps. `express` has the first that can occur.
  std::vector<AccessPattern> patterns{};
};

}  // namespace tilewright::kernels
