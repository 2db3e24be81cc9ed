// A program's own steps: recording them, rebuilding them, tuning them and compiling them ahead.
#include <fmt/core.h>
#include <tilewright/algorithms.hpp>
#include <tilewright/random.hpp>
#include <tilewright/sorting.hpp>

#include "profile/reader.hpp"
#include "runtime/choices.hpp"
#include "runtime/session.hpp"
#include "runtime/step_text.hpp"
#include "support/text.hpp"
#include "tests/declared/samples.hpp"
#include "tests/support/profiles.hpp"
#include "tests/tuner/process.hpp"
#include "tests/tuner/templates.hpp"
#include "tuner/measure/runner.hpp"
#include "tuner/search/entries.hpp"
#include "tuner/search/step_fitting.hpp"
#include "tuner/workload/ranges.hpp"
#include "tuner/workload/steps.hpp"
#include "tuner/workload/workload.hpp"

namespace tilewright::tuner {
namespace {

using test::contains;

Array matrix(int64_t m, int64_t n, DType dtype = float32,
             const Context& context = test::shared_context()) {
  return test::upload(test::Values(m * n, 1), {m, n}, dtype, context);
}

Array stencil(const Array& a) {
  const Slice inner{1, -1};
  return a.view({Slice{0, -2}, inner}) + a.view({Slice{2, a.shape()[0]}, inner}) +
         a.view({inner, Slice{0, -2}});
}

Statement into_new(const Array& value) {
  return assign(empty(value.shape(), value.dtype(), value.context()), value);
}

class Steps : public testing::Test {
 protected:
  Options options_for(const std::string& recording) {
    const std::string file = folder.write("w.csv", recording);
    return parse_options({"--workload", file}, kernels::builtin_templates(),
                         recorded_declarations({file}, {}));
  }

  /// The last one's.
  Task task_for(const std::string& recording) {
    options = options_for(recording);
    return tasks_of(options, test::device_info()).back();
  }

  test::Folder folder;
  Options options;
};

TEST_F(Steps, AreRebuiltToTheVeryKernels) {
  const Array a = matrix(40, 40);
  const Array v = matrix(1, 40).reshape({40});
  const Array picks = test::upload({3, 1, 2}, {}, int32);
  const UserTemplate blur =
      make_template(test::blur_declaration().dump(), {{"blur.cl", test::blur_source}});
  const Functor odd({{"s", 2.5F}}, {"x"}, "// 100% \"odd\", caf\xe9\nreturn x * s + 1;");
  const std::vector<Statement> statements{
      into_new(stencil(a) * 0.25),
      into_new(a.T() + v),
      assign(a, a.T()),
      assign(a.view({Slice{0, 40}, 33}), v[Slice{39, std::nullopt, -1}][Slice{0, 1}] + v),
      into_new(exp(a - max(a, {1}, true)) / sum(exp(a - max(a, {1}, true)), {1}, true)),
      into_new(tanh(matmul(a * 2, a.T()) + v)),
      into_new(argmin(a, 0) + arange(0, 40, 1, int64, a.context())),
      into_new(cumsum(a.astype(int8), 0)),
      into_new(concatenate({a, a * 2, a, a, a}, 0)),
      into_new(permuted(v, picks).array() * 2),
      into_new(transformed(v, float32, odd).array()),
      into_new(blur({a + 1}, {{"gain", 0.5}})[0]),
      into_new(argsort(a * 2, 0, true)),
      into_new(RandomGenerator(1, a.context()).standard_normal({40, 40}) + a),
  };
  for (const Statement& statement : statements) {
    Texts sources;
    read_workloads(options_for(recording_of(statement)), test::device_info(),
                   [&](const WorkloadRow&, const WorkloadStep* step) {
                     const runtime::Session session(a.context(), "test");
                     const auto graph =
                         runtime::read_step(step->recorded->graph, *step->tmpl).graph;
                     for (const StepInfo& info : runtime::describe_steps(session.site(), graph))
                       sources.push_back(info.source + to_string(info.candidate));
                   });
    Texts expected;
    for (const StepInfo& info : explain(statement))
      expected.push_back(info.source + to_string(info.candidate));
    EXPECT_TRUE(sources == expected) << recording_of(statement);
  }
}

TEST_F(Steps, HaveAFormulaThatSizesAndOffsetsLeaveAlone) {
  const auto formula = [&](const Array& value) { return task_for(recording_of(value)).formula; };
  const Array a = matrix(40, 40);
  const Array b = matrix(40, 40);
  EXPECT_EQ(formula(stencil(a)), formula(stencil(matrix(99, 70)[Slice{5, 90}])));
  EXPECT_EQ(task_for(recording_of(sum((a - b) * 2, {1}))).steps.at(0)->expression,
            "sum((a - b) * s)");
  const std::set<std::string> formulas{formula(stencil(a)),  formula(a + b[0]),
                                       formula(a - b[0]),    formula(a + b.T()),
                                       formula(sum(a, {1})), formula(max(a, {1}))};
  EXPECT_EQ(formulas.size(), 6U);
}

TEST_F(Steps, TakeTheEntryOfTheirFormulaOrElseOfTheirPattern) {
  const Context context = test::new_context();
  const Array a = matrix(42, 42, float32, context);
  const Array b = matrix(40, 40, float32, context);
  const auto entry = [](const std::string& key, int fill) {
    return test::replaced(
        test::entry_text("elementwise_2d", "contiguous", fmt::format(R"("fill": {})", fill)),
        R"("covers")", key + R"("covers")");
  };
  const std::string own =
      fmt::format(R"("formula": "{}", )", task_for(recording_of(stencil(a))).formula);
  const std::string entries =
      fmt::format("{}, {}, {}, {}", entry("", 1), entry(R"("pattern": "transposed", )", 2),
                  entry(R"("pattern": "stream", )", 3), entry(own, 4));
  context.load_profile_json(
      test::replaced(test::profile_text(test::device_info().identity, entries), R"("format": 1)",
                     R"("format": 2)"));
  const auto fill = [](const Array& value) {
    return explain(value).at(0).candidate.parameters.at("fill");
  };
  EXPECT_EQ(fill(stencil(a)), 4);
  EXPECT_EQ(fill(stencil(a) * 2), 3);
  EXPECT_EQ(fill(b + b[0]), 3);
  EXPECT_EQ(fill(b + b.view({Slice{0, 40}, Slice{0, 1}})), 3);
  EXPECT_EQ(fill(b + b.T()), 2);
  EXPECT_EQ(fill(b.view({Slice{0, 40}, Slice{0, 3}}) * 2), 1) << "narrow has no entry of its own";
}

TEST_F(Steps, ThatAreDamagedGiveTheLineAndTheCause) {
  const std::string whole = recording_of(stencil(matrix(42, 42)));
  const Texts lines = support::split(whole, '\n');
  const auto read = [&](const std::string& text) { return task_for(text); };
  EXPECT_ERROR(Error, read(test::replaced(whole, "[42,1]", "[43,1]")), "w.csv: line 2", "damaged");
  EXPECT_ERROR(Error, read(whole.substr(0, whole.size() - 40)), "line 2", "never closed");
  EXPECT_ERROR(Error, read(test::replaced(whole, ",40,40,", ",80,40,")), "line 2", "M=40 N=40");
  const std::string later = lines[1].substr(0, lines[1].find('"')) + ",\n";
  EXPECT_ERROR(Error, read(lines[0] + "\n" + later), "line 2", "no row has the tw_graph");
  EXPECT_EQ(read(lines[0] + "\r\n" + later + lines[1]).calls, std::vector<int64_t>{2})
      << "in any order";
  EXPECT_EQ(read(support::upper_case(lines[0]) + "\n" + lines[1]).steps.size(), 1U);

  const std::string graph = read(whole).steps.at(0)->graph;
  const auto parse = [&](const std::string& from, const std::string& to) {
    return runtime::read_step(test::replaced(graph, from, to), builtin("elementwise_2d"));
  };
  EXPECT_ERROR(ValueError, parse("[42,1]", "[420,1]"), "vertices[2].operands[0]",
               "outside its array");
  EXPECT_ERROR(ValueError, parse(R"("of":0)", R"("of":7)"), "operands[0].of");
  EXPECT_ERROR(ValueError, parse(R"("add")", R"("exp")"), "another number of operands");
}

/// Leaves the last element of each result as it was, if `fill` is 101.
class CarelessRunner : public Runner {
 public:
  using Runner::Runner;

 protected:
  std::vector<Event> launch(const Candidate& candidate, const Statement& statement) override {
    const Array last = statement.target().view({-1, -1});
    const auto before = last.to_vector<float>();
    std::vector<Event> events = Runner::launch(candidate, statement);
    if (candidate.parameters.at("fill") == 101) last.write(before.data());
    return events;
  }
};

TEST_F(Steps, AreVerifiedThemselves) {
  const Task task = task_for(recording_of(log(stencil(matrix(42, 42))) + 7));
  CarelessRunner runner(default_device());
  const auto screen = [&](int64_t fill) {
    Request request = request_for(
        task, Action::screen, {make_candidate("elementwise_2d", {"contiguous", {{"fill", fill}}})},
        task.shapes);
    request.to_beat = {1e9};
    return runner.handle(request);
  };
  EXPECT_EQ(screen(2).failure, "");
  EXPECT_TRUE(contains(screen(101).failure, {"wrong result", "recorded step at 40x40"}));
}

TEST(StepFitting, GivesARangeOneCandidateAndMakesACompileEarnItsPlace) {
  const auto candidate = [](int64_t width, int64_t fill) {
    return make_candidate("elementwise_1d",
                          {"contiguous", {{"vector_width", width}, {"fill", fill}}});
  };
  Task task{.tmpl = &builtin("elementwise_1d"),
            .shapes = {vector_of(9000), vector_of(100), vector_of(200)},
            .calls = {1, 1, 1},
            .formula = "f",
            .ranges = {{vector_of(64), vector_of(255)}},
            .workload_microseconds = 1000};
  // The incumbent, another launch of its program, and two other programs.
  const Finals finals{{candidate(8, 2), candidate(8, 4), candidate(4, 2), candidate(16, 2)},
                      {{100, 90, 88, 100}, {50, 50, 10, 40}, {50, 50, 60, 40}},
                      {0, 0, 0}};
  const auto winner = [&](int64_t size) {
    const profile::Entry entry = merge_entries(
        *task.tmpl, nullptr, without_samples(task, fit_entry(task, {}, finals).entry));
    const std::optional<size_t> at = entry.winner_at(vector_of(size));
    return at ? position_in(finals.candidates, entry.candidates[*at]) : 99;
  };
  EXPECT_EQ(winner(9000), 1U) << "2 us more do not pay for a compile";
  for (const int64_t size : {64, 100, 177, 255})
    EXPECT_EQ(winner(size), 3U) << "2 is slower at 200";
  EXPECT_EQ(winner(256), 99U);
  task.workload_microseconds = 1e6;
  EXPECT_EQ(winner(9000), 1U);
  EXPECT_EQ(winner(100), 99U);
}

TEST(StepFitting, TakesAModelsLayersForNoRange) {
  Task task{.tmpl = &builtin("elementwise_1d")};
  for (int64_t size = 16; size < 1 << 16; size *= 2) {
    task.shapes.insert(task.shapes.end(), {vector_of(size), vector_of(size * 3 / 2)});
  }
  task.calls.assign(task.shapes.size(), 1);
  gather_ranges(task);
  EXPECT_TRUE(task.ranges.empty());
  EXPECT_EQ(task.shapes.size(), 24U);
}

TEST_F(Tune, TimesAStepThatNoOtherEntryDecides) {
  const Context context = test::new_context();
  const Array sums = cumsum(matrix(300, 500, int16, context), 1, int16);
  const std::string file = folder.path("p.json");
  const std::string report = output_of(
      {"--workload", folder.write("w.csv", recording_of(sums)), "--budget=4s", "--output", file});
  EXPECT_TRUE(contains(report, {"scan_1d int16 #", "scan(a)", "The workload's kernels took"}));
  context.load_profile(file);
  EXPECT_TRUE(contains(explain(sums).at(0).origin, {file}));
  EXPECT_EQ(explain(cumsum(matrix(3, 500, int16, context), 1, int16)).at(0).origin, "untuned");
}

TEST_F(Tune, TimesASortOfRandomNumbers) {
  const Context context = test::new_context();
  const Array sorted = sort(RandomGenerator(1, context).random({5000}));
  const std::string file = folder.path("p.json");
  output_of(
      {"--workload", folder.write("w.csv", recording_of(sorted)), "--budget=6s", "--output", file});
  context.load_profile(file);
  EXPECT_TRUE(contains(explain(sorted).back().origin, {file}));
  EXPECT_TRUE(std::ranges::is_sorted(test::download(sorted)));
}

TEST_F(Tune, CompilesAllThatAProgramWillAskFor) {
  const Context context(default_device());
  const UserTemplate blur =
      make_template(test::blur_declaration().dump(), {{"blur.cl", test::blur_source}});
  const Statement statement =
      into_new(sum(blur({matrix(9, 12, float32, context)}, {{"gain", 1}})[0], {1}));
  const std::string workload = folder.write("w.csv", recording_of(statement));
  const std::string kernels = folder.path("kernels");
  EXPECT_EQ(json_of({"compile", "--workload", workload, "--output", kernels}).at("compiled"), 2);
  context.load_kernels(kernels);
  EXPECT_EQ(test::download(enqueue(statement).result), test::Values(7, 90));
  EXPECT_EQ(context.statistics().compiles, 0);

  EXPECT_TRUE(fails(2, {"compile"}, {"needs a --workload"}));
  EXPECT_TRUE(fails(1, {"compile", "--workload", folder.write("shapes.csv", "N\n64\n")},
                    {"no step to compile"}));
}

}  // namespace
}  // namespace tilewright::tuner
