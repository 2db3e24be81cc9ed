#include "tests/templates/trial.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

namespace tilewright::test {
namespace {

/// Applies the form's epilogue to a pending value, and on the host to what is expected of it.
void add_epilogue(const Ingredients& given, Guarded& target, Array& value, Values& expected) {
  const DType dtype = value.dtype();
  for (double& each : expected) each = rounded(dtype, each);
  if (given.form.epilogue == Epilogue::bias) {
    const Shape shape = value.shape().empty() ? Shape{} : Shape{value.shape().back()};
    Guarded bias(given.context, dtype, shape, given.form.placements[1]);
    bias.randomize(given.random);
    value = 2 * std::move(value) + bias.array();
    const int64_t length = std::ssize(bias.values());
    for (int64_t at = 0; at < std::ssize(expected); ++at)
      expected[at] = rounded(dtype, rounded(dtype, 2 * expected[at]) + bias[at % length]);
  } else if (given.form.epilogue == Epilogue::update) {
    target.randomize(given.random);
    value = std::move(value) + target.array();
    for (int64_t at = 0; at < std::ssize(expected); ++at)
      expected[at] = rounded(dtype, expected[at] + target[at]);
  }
}

/// An epilogue may double an error, and then rounds once more. What was exact stays so.
double tolerance_after(Epilogue epilogue, double tolerance, DType dtype, const Values& expected) {
  if (epilogue == Epilogue::none || tolerance == 0) return tolerance;
  double largest = 0;
  for (const double each : expected) largest = std::max(largest, std::abs(each));
  return 2 * tolerance + kernels::epsilon_of(dtype) * largest;
}

}  // namespace

std::string describe(const Form& form, const Sizes& sizes) {
  constexpr std::array placements{"dense",       "padded",   "shifted",
                                  "upside_down", "reversed", "stepped"};
  constexpr std::array epilogues{"none", "bias", "update"};
  const auto name = [](const auto& names, auto value) { return names[static_cast<size_t>(value)]; };
  return fmt::format("{} {} {} {} {}; first input {}, other inputs {}, targets {}; epilogue {}",
                     form.template_name, form.use, name_of(form.dtype), name_of(form.precision),
                     to_string(sizes), name(placements, form.placements[0]),
                     name(placements, form.placements[1]), name(placements, form.placements[2]),
                     name(epilogues, form.epilogue));
}

Trial run_trial(const Context& context, const Form& form, const Sizes& sizes, Random& random) {
  const Ingredients given{context, form, sizes, random};
  const auto cases = cases_of(kernels::builtin_templates().at(form.template_name));
  return run_trial(given,
                   form.use == exercise_use ? cases->pose_exercise(given) : cases->pose(given));
}

Trial run_trial(const Ingredients& given, Case posed) {
  std::vector<Guarded> targets;
  std::vector<Array> arrays;
  for (size_t at = 0; at < posed.outputs.size(); ++at) {
    Array& value = posed.outputs[at];
    Guarded& target =
        targets.emplace_back(given.context, value.dtype(), value.shape(), given.form.placements[2]);
    add_epilogue(given, target, value, posed.expected.at(at));
    arrays.push_back(target.array());
  }
  const Statement statement = assign(arrays, std::move(posed.outputs));
  enqueue(statement);

  Trial trial{explain(statement), testing::AssertionSuccess()};
  for (size_t at = 0; at < targets.size() && trial.verdict; ++at) {
    const Values& expected = posed.expected[at];
    trial.verdict =
        targets[at].holds(expected, tolerance_after(given.form.epilogue, posed.tolerance,
                                                    arrays[at].dtype(), expected))
        << " in output " << at;
  }
  return trial;
}

}  // namespace tilewright::test
