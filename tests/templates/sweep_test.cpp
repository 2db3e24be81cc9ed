// Every valid candidate is right for every size: seeded samples of each variant of each template.
#include "tests/templates/sweep.hpp"

#include <algorithm>

namespace tilewright::test {
namespace {

using Variants = Sweep;
using Exercises = Sweep;
using Templates = Sweep;

std::vector<Subject> variants_and_references() {
  std::vector<Subject> all = each_variant();
  for (const Subject& reference : each_reference()) all.push_back(reference);
  return all;
}

TEST_P(Variants, SampledCandidatesAreRight) {
  const size_t samples = cases_->samples(GetParam().variant);
  bool has_run = false;
  for (size_t sample = 0; sample < samples; ++sample) {
    // So that two samples a template still reach every kind of dtype.
    const size_t skipped = samples == 2 && phase_ % 2 == 1 ? sample : 0;
    const Form form = draw_form(sample + skipped, samples);
    if (!is_offered(device_info(), form)) continue;
    check_sizes(redraw({GetParam().variant, {}}, form, true), form, sample, true);
    has_run = true;
  }
  if (!has_run) GTEST_SKIP() << "the device cannot run this variant";
}

/// What the tuner relies on: the exercise runs the template, and its tolerance holds.
TEST_P(Exercises, AgreeWithTheReference) {
  Form form = draw_form(0, 1);
  form.use = exercise_use;
  if (!is_offered(device_info(), form)) GTEST_SKIP() << "the device cannot run this variant";
  const Candidate candidate = redraw({GetParam().variant, {}}, form, true);
  const int64_t width = value_of(candidate, "vector_width");
  check(context_for(0, form), form, candidate,
        draw_sizes(form, cases_->tile_of(candidate), width, phase_, phase_ % 2 == 0));
}

TEST_P(Templates, UntunedChoicesAreRight) {
  const size_t samples = compiles_slowly() ? 1 : 3;
  for (size_t sample = 0; sample < samples; ++sample) {
    const Form form = draw_form(sample, samples);
    for (size_t turn = 0; turn < 3; ++turn) {
      const Sizes sizes = draw_sizes(form, cases_->tile_of({}), 16, turn, false);
      const Trial trial = run_trial(shared_context(), form, sizes, random_);
      EXPECT_TRUE(trial.verdict) << describe(form, sizes) << "\n"
                                 << to_string(trial.steps.at(0).candidate);
      EXPECT_EQ(trial.steps.at(0).origin, "untuned");
    }
  }
}

TEST_P(Templates, PositionalSetsAreRight) {
  const std::vector<std::vector<int64_t>> sets = cases_->positional_sets(random_);
  if (sets.empty()) GTEST_SKIP() << "ISAAC has no such template";
  // Where compiling is slow, the templates share the sets out among them.
  const size_t stride = compiles_slowly() ? std::min<size_t>(sets.size(), 4) : 1;
  for (size_t at = phase_ % stride; at < sets.size(); at += stride)
    check_sizes(make_positional_candidate(tmpl_.name, sets[at]), draw_form(at, 1), at, false);
}

INSTANTIATE_TEST_SUITE_P(Sweep, Variants, testing::ValuesIn(variants_and_references()),
                         subject_name);
INSTANTIATE_TEST_SUITE_P(Sweep, Exercises, testing::ValuesIn(each_variant()), subject_name);
INSTANTIATE_TEST_SUITE_P(Sweep, Templates, testing::ValuesIn(each_template()), subject_name);

/// The references are swept as variants are, which shows nothing unless the host has a say.
TEST(References, AreAllCheckedOnTheHost) {
  for (const Template* tmpl : kernels::builtin_templates().all()) {
    const bool has_host_cases = cases_of(*tmpl)->uses().front() != exercise_use;
    EXPECT_TRUE(has_host_cases || tmpl->exercise.check) << tmpl->name;
  }
}

TEST(Trials, FailWhereAnElementIsOffByMoreThanTheTolerance) {
  const Template& tmpl = *kernels::builtin_templates().all().front();
  const Form form{tmpl.name};
  Sizes sizes;
  for (const std::string& name : tmpl.size_names()) sizes.set(name, 5);
  Random random(1);
  const Ingredients given{shared_context(), form, sizes, random};
  for (const double tolerances : {0, 3}) {
    Case posed = Cases(tmpl).pose(given);
    posed.expected.back().back() += tolerances * posed.tolerance;
    EXPECT_EQ(static_cast<bool>(run_trial(given, std::move(posed)).verdict), tolerances == 0);
  }
}

}  // namespace
}  // namespace tilewright::test
