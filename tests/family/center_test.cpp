// A family of templates that the engine has never heard of, declared in this file alone: it is
// planned, tuned and run like any other. docs/architecture.md walks through it.
//
// `center(x)` subtracts each row's mean from a matrix, and gives the means too.
#include <cmath>

#include "planner/family.hpp"
#include "runtime/templates.hpp"
#include "templates/builtin.hpp"
#include "tests/support/support.hpp"
#include "tuner/cli/run.hpp"

namespace tilewright::test {
namespace {

using kernels::Problem;
using kernels::Setting;
using kernels::Sizes;
using kernels::View;

// ---- The operation ----

struct Center {
  /// Whether the means are left in.
  bool only_measures = false;

  kernels::Match match(planner::Draft& draft) const {
    planner::DraftPort& x = draft.inputs[0];
    planner::DraftPort& centered = draft.outputs[0];
    planner::DraftPort& means = draft.outputs[1];
    x.name = "load";
    centered.name = "store";
    means.name = "store_mean";
    const int64_t height = draft.add_loop("y", {{x, {0}}, {centered, {0}}, {means, {0}}});
    const int64_t width = draft.add_loop("x", {{x, {1}}, {centered, {1}}, {means}});
    return {"center", {{{"H", height}, {"W", width}}, x.dtype}, [*this](codegen::Generator&) {
              return std::string("#define SHARE ") + (only_measures ? "0\n" : "1\n");
            }};
  }

  bool operator==(const Center&) const = default;
};

std::vector<View> center_nodes(std::span<const View> operands, Center attributes) {
  const View& x = operands[0];
  return expression::make_results(planner::make_core(attributes), operands,
                                  {{x.dtype(), x.shape()}, {x.dtype(), {x.shape()[0]}}});
}

// ---- The template ----

constexpr const char* reference_source = R"(
kernel void reference(KERNEL_PARAMETERS, index_t height, index_t width) {
  const index_t y = get_global_id(0);
  if (y >= height) return;
  load_t value, mean = 0;
  for (index_t x = 0; x < width; ++x) {
    load(ARGUMENTS, y, x, 1, &value);
    mean += value / width;
  }
  store_mean(ARGUMENTS, y, 0, 1, &mean);
  for (index_t x = 0; x < width; ++x) {
    load(ARGUMENTS, y, x, 1, &value);
    value -= SHARE * mean;
    store(ARGUMENTS, y, x, 1, &value);
  }
})";

constexpr const char* packed_source = R"(
kernel void center(KERNEL_PARAMETERS, index_t height, index_t width) {
  const index_t y = get_global_id(0);
  if (y >= height) return;
  load_t pack[WIDTH], sums[WIDTH] = {0}, total = 0;
  for (index_t x = 0; x < width; x += WIDTH) {
    load(ARGUMENTS, y, x, MIN(width - x, WIDTH), pack);
    EACH(lane, WIDTH) sums[lane] += x + lane < width ? pack[lane] : 0;
  }
  EACH(lane, WIDTH) total += sums[lane];
  EACH(lane, WIDTH) sums[lane] = total / width;
  store_mean(ARGUMENTS, y, 0, 1, sums);
  for (index_t x = 0; x < width; x += WIDTH) {
    load(ARGUMENTS, y, x, MIN(width - x, WIDTH), pack);
    EACH(lane, WIDTH) pack[lane] -= SHARE * sums[lane];
    // The widest pack has a planted mistake, for the tuner to find.
    if (WIDTH == 16 && x > 0) pack[3] = 0;
    store(ARGUMENTS, y, x, MIN(width - x, WIDTH), pack);
  }
})";

kernels::Variant packed() {
  return {
      .name = "packed",
      .source = packed_source,
      .parameters = {{{"vector_width", "lanes in a pack", 1, 1, 16, {1, 4, 16}}},
                     {{"group_h", "rows of a work-group", 1, 1, 256, {1, 8}}, false}},
      .footprint = [](const Setting& s) { return kernels::Footprint{s["group_h"]}; },
      .schedule =
          [](const Setting& s) {
            const Sizes& sizes = s.problem.sizes;
            return kernels::Schedule{{{"center", ceil_div(sizes["H"], s["group_h"]), s["group_h"],
                                       kernels::indices({sizes["H"], sizes["W"]})}}};
          },
  };
}

kernels::Template center_template() {
  return {
      .name = "center",
      .family = "center",
      .sizes = {{"H"}, {"W"}},
      .variants = {packed()},
      .reference = kernels::reference_variant(
          reference_source, [](const Problem& problem) { return problem.sizes["H"]; },
          [](const Problem& problem) {
            return std::vector{problem.sizes["H"], problem.sizes["W"]};
          }),
      .exercise = {.inputs = kernels::with_axes({std::vector<std::string>{"H", "W"}}),
                   .outputs = kernels::with_axes({{"H", "W"}, {"H"}}),
                   .express = [](std::span<const View> x) { return center_nodes(x, {}); },
                   .draw =
                       [](Random&, size_t index, double) {
                         return Sizes{{"H", 64 << index % 3}, {"W", 100 << index % 4}};
                       }},
  };
}

// ---- The function that users call ----

std::pair<Array, Array> center(const Array& x, Center attributes = {}) {
  const std::vector<Array> results = runtime::express(
      {&x, 1}, [&](std::span<const View> operands) { return center_nodes(operands, attributes); });
  return {results[0], results[1]};
}

// ---- The tests ----

class NewFamily : public testing::Test {
 protected:
  static const Context& context() {
    static const Context shared = [] {
      Context made = new_context();
      runtime::add_template(made, center_template());
      return made;
    }();
    return shared;
  }

  static int64_t launches() { return context().statistics().launches; }

  const Array x_ = upload({1, 2, 3, 4, 5, 10, 10, 10, 10, 35}, {2, 5}, float32, context());
  const Values centered_{-2, -1, 0, 1, 2, -5, -5, -5, -5, 20};
  const int64_t launches_before_ = launches();
};

TEST_F(NewFamily, BothResultsComeFromOneLaunch) {
  const auto [centered, means] = center(x_);
  const std::vector<StepInfo> steps = explain(centered);
  ASSERT_EQ(steps.size(), 1);
  EXPECT_EQ(steps[0].template_name, "center");
  EXPECT_EQ(steps[0].sizes, (Parameters{{"H", 2}, {"W", 5}}));
  EXPECT_EQ(download(means), (Values{3, 15}));
  EXPECT_FALSE(centered.is_pending());
  EXPECT_EQ(download(centered), centered_);
  EXPECT_EQ(launches() - launches_before_, 1);
}

TEST_F(NewFamily, WorkFusesIntoTheInputAndIntoEachOutput) {
  const Array turned = empty({5, 2}, float32, context());
  const Array whole = empty({2}, int32, context());
  const auto [centered, means] = center(x_ * 2 + 1);
  enqueue(assign({turned.T(), whole}, {centered / 2, means - 1}));
  EXPECT_EQ(launches() - launches_before_, 1);
  EXPECT_EQ(download(turned), (Values{-2, -5, -1, -5, 0, -5, 1, -5, 2, 20}));
  EXPECT_EQ(download(whole), (Values{6, 30}));
}

TEST_F(NewFamily, AResultThatIsDroppedIsNotStored) {
  const Array means = center(x_).second;
  EXPECT_FALSE(contains(explain(means).at(0).source, {"global float* to"}));
  EXPECT_EQ(download(means), (Values{3, 15}));
}

TEST_F(NewFamily, ResultsMayMeetAgainAndOverwriteTheOperand) {
  {
    const auto [centered, means] = center(x_);
    EXPECT_EQ(download(centered + means.reshape({2, 1})), download(x_));
  }
  const Array other = empty({2}, float32, context());
  const auto [centered, means] = center(x_);
  enqueue(assign({x_, other}, {centered, means + max(centered, 1)}));
  EXPECT_EQ(download(x_), centered_);
  EXPECT_EQ(download(other), (Values{5, 35}));
}

TEST_F(NewFamily, ItsAttributesTellPlansApart) {
  EXPECT_EQ(download(center(x_).first), centered_);
  EXPECT_EQ(download(center(x_, {.only_measures = true}).first), download(x_));
}

TEST_F(NewFamily, ItBelongsToOneContext) {
  EXPECT_ERROR(ValueError, runtime::add_template(context(), center_template()), "center",
               "already");
  EXPECT_ERROR(ValueError, evaluate(center(counting({2, 5})).first), "unknown template 'center'");
}

TEST_F(NewFamily, ItIsTunedAndItsProfileChooses) {
  const Folder folder;
  const std::string profile = folder.path("center.json");
  const Variable cache("XDG_CACHE_HOME", folder.path("cache"));
  const auto tune = [&](std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), support::own_program().string());
    const std::filesystem::path log = folder.path("log" + arguments[1]);
    const bool succeeded =
        support::Process(arguments, {.redirections = {{1, log}, {2, 1}}}).wait().succeeded();
    EXPECT_TRUE(succeeded) << read_text(log);
    return read_text(log);
  };
  EXPECT_TRUE(contains(tune({"--template", "center", "--dtype", "float32", "--shape", "37x101",
                             "--budget", "20s", "--output", profile}),
                       {"center float32", " rejected"}));
  EXPECT_TRUE(contains(tune({"show", profile}), {"center", "37x101", "packed"}));
  tune({"check", profile});

  // The profile is read before its template is known.
  const Context tuned = new_context();
  tuned.load_profile(profile);
  runtime::add_template(tuned, center_template());
  const auto [centered, means] = center(counting({37, 101}, tuned));
  const StepInfo step = explain(centered).at(0);
  EXPECT_TRUE(contains(step.origin, {profile, "tuned for this shape"}));
  EXPECT_NE(step.candidate.parameters.at("vector_width"), 16);
  const Values found = download(centered);
  for (size_t at = 0; at < found.size(); ++at)
    ASSERT_EQ(found[at], static_cast<double>(at % 101) - 50) << at;
  EXPECT_EQ(means[36].item<float>(), 36 * 101 + 50);
}

}  // namespace
}  // namespace tilewright::test

// With any arguments but GoogleTest's, this program is a `tune` that knows the family.
int main(int argc, char** argv) {
  if (argc > 1 && !std::string_view(argv[1]).starts_with("--gtest")) {
    tilewright::kernels::Registry templates = tilewright::kernels::builtin_templates();
    templates.add(tilewright::test::center_template());
    return tilewright::tuner::run(argc, argv, templates);
  }
  testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
}
