// Verifying against a template's reference, and on the host.
#include "tuner/measure/verifier.hpp"

#include "tests/support/support.hpp"
#include "tests/tuner/templates.hpp"

namespace tilewright::tuner {
namespace {

using test::contains;

void launch(const Statement& statement) { enqueue(statement); }

void spoil_last_element(const Statement& statement) {
  enqueue(statement);
  const float wrong = 2;
  statement.target()[-1].write(&wrong);
}

TEST(Verifier, ChecksBatchesAndArraysThatOutgrowTheirRandomValues) {
  Verifier verifier(default_context(), {&builtin("gemm_nt"), bfloat16});
  EXPECT_EQ(verifier.check(product_of(32, 32, 32, 3), launch), "");
  const Sizes large = product_of(128, 64, 256, 40);
  EXPECT_EQ(verifier.check(large, launch), "");
  const auto spoil_last_batch = [](const Statement& statement) {
    enqueue(statement);
    const Array last = statement.target()[39];
    last.write(std::vector<uint16_t>(last.size()).data());
  };
  EXPECT_TRUE(contains(verifier.check(large, spoil_last_batch), {"wrong result"}));
}

TEST(Verifier, FindsEveryReferenceRightAtItsLargestSmallShape) {
  for (const Template* tmpl : kernels::builtin_templates().all()) {
    Sizes huge;
    for (const std::string& name : tmpl->size_names()) huge.set(name, (1 << 20) - 1);
    Verifier verifier(test::new_context(), {tmpl});
    EXPECT_EQ(verifier.check_small(shrink(*tmpl, huge), launch), "") << tmpl->name;
  }
}

TEST(Verifier, UsesTheReferenceWhereThereIsNoCheckOnTheHost) {
  Template tmpl = builtin("elementwise_1d");
  tmpl.exercise.check = nullptr;
  Verifier verifier(test::new_context(), {&tmpl});
  for (const auto check : {&Verifier::check_small, &Verifier::check}) {
    EXPECT_EQ((verifier.*check)(vector_of(1001), launch), "");
    EXPECT_EQ((verifier.*check)(vector_of(1001), spoil_last_element),
              "it gave a wrong result at 1001");
    EXPECT_EQ((verifier.*check)(vector_of(99), [](const Statement&) {}),
              "it gave a wrong result at 99");
  }
}

TEST(Verifier, ChecksTheReferenceOnceForEachShape) {
  Template tmpl = builtin("elementwise_1d");
  int checks = 0;
  tmpl.exercise.check = [&](const kernels::Problem& problem, const kernels::Outcome&) {
    ++checks;
    return problem.sizes["N"] != 13;
  };
  Verifier verifier(test::new_context(), {&tmpl});
  for (const int64_t size : {11, 12, 11, 12})
    EXPECT_EQ(verifier.check_small(vector_of(size), launch), "");
  EXPECT_EQ(checks, 2);
  EXPECT_ERROR(Error, verifier.check_small(vector_of(13), launch),
               "the reference of elementwise_1d", "wrong result at 13");
}

TEST(Verifier, RefusesAnExerciseThatRunsAnotherTemplate) {
  Template tmpl = builtin("elementwise_1d");
  tmpl.exercise = builtin("reduce_1d").exercise;
  Verifier verifier(test::new_context(), {&tmpl});
  EXPECT_ERROR(Error, verifier.check_small(vector_of(64), launch), "does not run that template");
}

}  // namespace
}  // namespace tilewright::tuner
