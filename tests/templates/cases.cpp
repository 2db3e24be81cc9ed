#include "tests/templates/cases.hpp"

#include <algorithm>

#include "core/layout.hpp"
#include "runtime/templates.hpp"

namespace tilewright::test {
namespace {

std::map<std::string, MakeCases>& registered_cases() {
  static std::map<std::string, MakeCases> by_prefix;
  return by_prefix;
}

/// The reference's outputs for these inputs. It runs on dense copies in a context of its own, so
/// that each of its kernels is compiled once.
std::vector<Values> run_reference(const Template& tmpl, const std::vector<Guarded>& inputs) {
  static const Context& context = *new Context(new_context());
  std::vector<Array> copies;
  for (const Guarded& input : inputs) {
    const Array& array = input.array();
    copies.push_back(upload(input.values(), {}, array.dtype(), context).reshape(array.shape()));
  }
  context.queue().set_override(tmpl.name, copies.at(0).dtype(), {tmpl.reference.name, {}});

  std::vector<Array> outputs = runtime::express(copies, tmpl.exercise.express);
  std::vector<Array> targets;
  targets.reserve(outputs.size());
  for (const Array& output : outputs)
    targets.push_back(empty(output.shape(), output.dtype(), context));
  const Statement statement = assign(targets, std::move(outputs));
  EXPECT_EQ(explain(statement).at(0).candidate.variant, tmpl.reference.name);
  enqueue(statement);

  std::vector<Values> results(targets.size());
  std::ranges::transform(targets, results.begin(), download);
  return results;
}

}  // namespace

Guarded Ingredients::input(size_t which, const Shape& shape) const {
  Guarded result(context, form.dtype, shape, form.placements[std::min<size_t>(which, 1)]);
  result.randomize(random);
  return result;
}

Shape batched(int64_t batch, const Shape& shape) {
  Shape result = batch > 1 ? Shape{batch} : Shape{};
  for (const int64_t extent : shape) result.push_back(extent);
  return result;
}

Array swap_last_axes(const Array& x) { return x.ndim() == 2 ? x.T() : transpose(x, {0, 2, 1}); }

int64_t value_of(const Candidate& candidate, std::string_view parameter) {
  const auto found = candidate.parameters.find(parameter);
  return found == candidate.parameters.end() ? 1 : found->second;
}

Case Cases::pose_exercise(const Ingredients& given) const {
  const kernels::Exercise& exercise = tmpl_.exercise;
  const kernels::Problem posed = tmpl_.problem(given.sizes, given.form.dtype, given.form.precision);
  std::vector<Guarded> inputs;
  std::vector<Array> arrays;
  for (const Shape& shape : exercise.inputs(posed.sizes)) {
    Guarded& input = inputs.emplace_back(given.input(inputs.size(), shape));
    arrays.push_back(input.array());
    if (!is_floating(posed.dtype)) continue;
    Values values(core::count(shape));
    for (double& value : values)
      value = static_cast<double>(draw(given.random, -1'000'000, 1'000'000)) / 1'000'000;
    input.set(values);
  }

  std::vector<Values> expected = run_reference(tmpl_, inputs);
  if (exercise.check) {
    kernels::Outcome outcome{{}, {expected.begin(), expected.end()}};
    for (const Guarded& input : inputs) outcome.inputs.emplace_back(input.values());
    EXPECT_TRUE(exercise.check(posed, outcome)) << "the reference fails the exercise's check";
  }
  return {runtime::express(arrays, exercise.express), std::move(expected),
          exercise.tolerance(posed)};
}

kernels::Problem Cases::problem(const Form& form) const {
  return tmpl_.problem({}, form.dtype, form.precision);
}

size_t Cases::samples(const std::string& variant) const {
  if (variant == tmpl_.reference.name) return compiles_slowly() ? 2 : 3;
  return compiles_slowly() ? 3 : 6;
}

void Cases::draw_arithmetic(Form& form, const std::string&, size_t sample, Random& random) const {
  if (sample % 3 == 1 && device_info().has_float64) form.dtype = float64;
  if (sample % 3 == 2) form.dtype = pick(random, other_dtypes());
}

bool Cases::may_be_refused(const Candidate& candidate, const Form& form) const {
  const auto& footprint = tmpl_.variant(candidate.variant).footprint;
  return footprint &&
         footprint({candidate.parameters, device_info(), problem(form)}).group_size > 256;
}

std::unique_ptr<Cases> cases_of(const Template& tmpl) {
  for (const auto& [prefix, make] : registered_cases()) {
    if (tmpl.name.starts_with(prefix)) return make(tmpl);
  }
  return std::make_unique<Cases>(tmpl);
}

bool register_cases(std::string prefix, MakeCases make) {
  return registered_cases().emplace(std::move(prefix), make).second;
}

}  // namespace tilewright::test
