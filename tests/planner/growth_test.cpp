// How the work of planning grows with an expression, in instructions as callgrind counts them.
#include <cstdio>

#include "kernel/candidate.hpp"
#include "kernel/render.hpp"
#include "support/text.hpp"
#include "tests/support/graphs.hpp"

namespace tilewright::test {
namespace {

/// Each adds one term to an expression of 8 x 8 elements.
const std::map<std::string, std::function<View(const View&)>> steps{
    {"inputs",
     [](const View& x) {
       return op(Op::add, x, data({8, 8}));
     }},
    {"doubling", [](const View& x) { return op(Op::add, x, x); }},
    {"views", [](const View& x) { return op(Op::add, x, turned(x)); }},
    {"reductions", [](const View& x) { return op(Op::subtract, x, total(x, 0)); }},
    {"products",
     [](const View& x) {
       return op(Op::tanh, product(x, data({8, 8})));
     }},
};

/// All that a first call does on the host, from building the graph to the kernels' source.
[[gnu::noinline]] size_t counted_planning(const std::string& form, int terms) {
  View value = data({8, 8});
  for (int term = 0; term < terms; ++term) value = steps.at(form)(value);
  const core::DeviceInfo device;
  size_t characters = 0;
  for (const planner::Step& step : plan_of(value)) {
    const std::vector<Candidate> choices =
        kernels::untuned(template_of(step), device, step.problem);
    characters += kernels::render(template_of(step), step, choices.at(0), device).source.size();
  }
  return characters;
}

double instructions(const std::string& form, int terms) {
  const Folder folder;
  const std::string counts = folder.path("counts");
  EXPECT_TRUE(Child({{"FORM", form}, {"TERMS", std::to_string(terms)}},
                    {"valgrind", "--tool=callgrind", "--toggle-collect=*counted_planning*",
                     "--callgrind-out-file=" + counts})
                  .passes());
  const std::string text = read_text(counts);
  const std::string mark = "\nsummary: ";
  return std::stod(text.substr(text.find(mark) + mark.size()));
}

TEST(Process, PlanningTenTimesAsMuchTakesAboutTenTimesAsLong) {
  if (is_child()) {
    kernels::builtin_templates();  // Made once, and so not counted.
    EXPECT_GT(
        counted_planning(support::environment("FORM"), std::stoi(support::environment("TERMS"))),
        0);
    return;
  }
  if (rounds() == 1) GTEST_SKIP() << "set TILEWRIGHT_TEST_ROUNDS above 1 to run it";
  if (std::system("valgrind --version >/dev/null 2>&1") != 0) GTEST_SKIP() << "it needs valgrind";
  for (const auto& [form, step] : steps) {
    const double usual = instructions(form, 10);
    const double large = instructions(form, 100);
    const double huge = instructions(form, 1000);
    std::printf("%s: x %.1f, x %.1f\n", form.c_str(), large / usual, huge / large);
    EXPECT_LT(large / usual, 12) << form;
    EXPECT_LT(huge / large, 12) << form;
  }
}

}  // namespace
}  // namespace tilewright::test
