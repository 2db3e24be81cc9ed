// The matrix-unit variants where there is no GPU: they must compile, and must give way.
#include <cstdlib>
#include <regex>

#include <fmt/format.h>

#include "driver/hopper.hpp"
#include "expression/channels_last.hpp"
#include "kernel/candidate.hpp"
#include "kernel/render.hpp"
#include "templates/attention/attend.hpp"
#include "templates/builtin.hpp"
#include "templates/conv/convolve.hpp"
#include "tests/support/graphs.hpp"
#include "tests/templates/nvptx.hpp"

namespace tilewright::test {
namespace {

std::string source_of(const planner::Step& step, const Candidate& candidate,
                      const core::DeviceInfo& device) {
  const kernels::Template& tmpl = template_of(step);
  return kernels::render(tmpl, step, candidate, device).source;
}

bool succeeds(const std::string& command) { return std::system(command.c_str()) == 0; }

/// Compiles to machine code, and holds if no register spills and no product is serialized. A last
/// kernel that moves registers between warps needs its `group_size`, which this clang leaves out.
AssertionResult assembles(const std::string& source, int architecture, int group_size = 0) {
  const Folder folder;
  const std::string log = folder.path("log");
  const std::string kernel = folder.write("kernel.cl", source);
  if (!succeeds(fmt::format(
          "clang-15 -x cl -cl-std=CL1.2 -target nvptx64-nvidia-nvcl -march=sm_80 -O2 -w "
          "-include '{}' -S '{}' -o '{}' 2>'{}'",
          folder.write("builtins.cl", std::string(builtins)), kernel, folder.path("kernel.ptx"),
          log)))
    return testing::AssertionFailure() << read_text(log);

  // This clang knows neither Hopper nor its version of PTX, but passes inline assembly through.
  std::string ptx = read_text(folder.path("kernel.ptx"));
  ptx = fmt::format(".version 8.3\n.target sm_{}\n{}", architecture,
                    ptx.substr(ptx.find(".address_size")));
  if (group_size > 0)
    ptx.insert(ptx.find('{', ptx.rfind(".entry")), fmt::format(".reqntid {}\n", group_size));
  const bool is_hopper = driver::has_hopper_instructions(ptx);
  if (is_hopper) ptx = driver::unlock_hopper_instructions(ptx);
  // Outside OpenCL, a kernel may not declare so much local memory.
  ptx = std::regex_replace(ptx, std::regex(R"((\.shared .*)\[\d+\];)"), "$1[1024];");
  if (!succeeds(fmt::format("ptxas -v -arch=sm_{}{} '{}' -o /dev/null 2>'{}'", architecture,
                            is_hopper ? "a" : "", folder.write("kernel.ptx", ptx), log)))
    return testing::AssertionFailure() << read_text(log);
  const std::string report = read_text(log);
  for (size_t at = 0; (at = report.find(" bytes spill stores", at + 1)) != std::string::npos;) {
    if (report.compare(at - 2, 2, " 0") != 0) return testing::AssertionFailure() << report;
  }
  if (contains(report, {"serialized"})) return testing::AssertionFailure() << report;
  return testing::AssertionSuccess();
}

struct Mode {
  std::string variant;
  int architecture;
  DType dtype;
  Precision precision = Precision::ieee;

  std::string name() const {
    return fmt::format("{}_sm{}_{}_{}", variant, architecture, name_of(dtype), name_of(precision));
  }
  friend std::ostream& operator<<(std::ostream& out, const Mode& mode) {
    return out << mode.name();
  }
};

class Assembly : public testing::TestWithParam<Mode> {
 protected:
  void SetUp() override {
    if (!succeeds("command -v clang-15 >/dev/null && command -v ptxas >/dev/null"))
      GTEST_SKIP() << "this needs clang-15 and ptxas";
  }
};

// Between them, the two products have each way in which a factor can lie, aligned and not.
TEST_P(Assembly, KernelsCompileWithoutSpills) {
  const auto [variant, architecture, dtype, precision] = GetParam();
  core::DeviceInfo device = as_nvidia({}, architecture);
  device.groups_share_results = true;
  for (const int64_t side : {512, 511}) {
    const View a = data({side, side}, dtype);
    const View product =
        kernels::matmul(side == 512 ? a : turned(a), side == 512 ? a : turned(a), precision);
    const planner::Step step =
        plan_of(op(Op::maximum, op(Op::add, product, data({side}, dtype)), Scalar(0))).at(0);
    const Parameters narrow = variant == "tma"
                                  ? Parameters{{"right", 64}, {"vector_width", 16 / size_of(dtype)}}
                                  : Parameters{{"tile_n", 64}};
    const Candidate candidate = make_candidate(step.template_name, {variant, narrow});
    EXPECT_TRUE(assembles(source_of(step, candidate, device), architecture)) << side;
    if (variant != "tma" || side != 512) continue;
    const planner::Step bare = plan_of(kernels::matmul(turned(a), a, precision)).at(0);
    EXPECT_TRUE(assembles(source_of(bare, candidate, device), architecture));
  }
  if (dtype != float16) return;
  EXPECT_TRUE(
      assembles(kernels::builtin_templates().at("gemm_nn").variant(variant).probe, architecture));
}

INSTANTIATE_TEST_SUITE_P(Units, Assembly,
                         testing::Values(Mode{"mma", 80, float16}, Mode{"mma", 90, bfloat16},
                                         Mode{"mma", 80, float32, Precision::tf32},
                                         Mode{"mma", 90, float32, Precision::tf32x3},
                                         Mode{"mma", 80, float64}, Mode{"mma", 90, float64},
                                         Mode{"wgmma", 90, float16}, Mode{"wgmma", 90, bfloat16},
                                         Mode{"wgmma", 90, float32, Precision::tf32},
                                         Mode{"wgmma", 90, float32, Precision::tf32x3},
                                         Mode{"tma", 90, float16}, Mode{"tma", 90, bfloat16},
                                         Mode{"tma", 90, float32, Precision::tf32}),
                         [](const auto& info) { return info.param.name(); });

using LoadedAssembly = Assembly;

TEST_P(LoadedAssembly, KernelsCompileWithoutSpills) {
  const auto [variant, architecture, dtype, precision] = GetParam();
  core::DeviceInfo device = as_nvidia({}, architecture);
  device.groups_share_results = true;
  View image = data({2, 16, 16, 64}, dtype);
  View weight = data({64, 3, 3, 64}, dtype);
  for (View* x : {&image, &weight}) x->layout = expression::from_channels_last(x->layout);
  const View scaled =
      op(Op::multiply, expression::converted(data({512, 512}, int8), dtype), data({512, 1}, dtype));
  for (const View& result :
       {kernels::convolve(image, weight, {kernels::Window::centered({3, 3}), true, precision}),
        kernels::matmul(data({8, 512}, dtype), turned(scaled), precision)}) {
    const std::vector<planner::Step> steps = plan_of(result);
    ASSERT_EQ(steps.size(), 1);
    const Parameters narrow = variant == "tma"
                                  ? Parameters{{"left", 64}, {"right", 64}, {"warpgroups", 1}}
                                  : Parameters{{"tile_n", 64}};
    const Candidate candidate = make_candidate(steps[0].template_name, {variant, narrow});
    EXPECT_TRUE(assembles(source_of(steps[0], candidate, device), architecture))
        << steps[0].template_name;
  }
}

INSTANTIATE_TEST_SUITE_P(Units, LoadedAssembly,
                         testing::Values(Mode{"mma", 80, bfloat16},
                                         Mode{"wgmma", 90, float32, Precision::tf32x3},
                                         Mode{"tma", 90, float16}),
                         [](const auto& info) { return info.param.name(); });

using ThinAssembly = Assembly;

TEST_P(ThinAssembly, KernelsCompileWithoutSpills) {
  const auto [variant, architecture, dtype, precision] = GetParam();
  const core::DeviceInfo device = as_nvidia({}, architecture);
  const View scaled =
      op(Op::multiply, expression::converted(data({512, 512}, int8), dtype), data({512, 1}, dtype));
  const planner::Step step =
      plan_of(kernels::matmul(data({9, 512}, dtype), turned(scaled), precision)).at(0);
  const Candidate chosen = kernels::untuned(template_of(step), device, step.problem).at(0);
  EXPECT_EQ(chosen.variant, variant);
  EXPECT_TRUE(assembles(source_of(step, chosen, device), architecture));
}

INSTANTIATE_TEST_SUITE_P(Units, ThinAssembly,
                         testing::Values(Mode{"thin", 80, float16}, Mode{"thin", 90, bfloat16}),
                         [](const auto& info) { return info.param.name(); });

using AttentionAssembly = Assembly;

// The first step has operands that can be copied. The second has none.
TEST_P(AttentionAssembly, KernelsCompileWithoutSpills) {
  const auto [variant, architecture, dtype, precision] = GetParam();
  for (const int64_t depth : {128, 63}) {
    const View x = data({4, 512, depth}, dtype);
    const auto mask = variant == "mma" ? std::optional(data({512}, boolean)) : std::nullopt;
    const planner::Step step =
        plan_of(kernels::attention::attend(x, x, x, mask, true, std::nullopt)).at(0);
    const int64_t tile = round_up(depth, 64);
    const Candidate candidate =
        make_candidate("attention", {variant, {{"tile_d", tile}, {"tile_e", tile}}});
    EXPECT_TRUE(assembles(source_of(step, candidate, as_nvidia({}, architecture)), architecture,
                          variant == "mma" ? 128 : 384))
        << depth;
  }
}

INSTANTIATE_TEST_SUITE_P(Units, AttentionAssembly,
                         testing::Values(Mode{"mma", 80, float16}, Mode{"wgmma", 90, bfloat16}),
                         [](const auto& info) { return info.param.name(); });

std::string first_choice(const core::DeviceInfo& device, DType dtype, Precision precision,
                         int64_t depth = 2048) {
  const kernels::Template& tmpl = kernels::builtin_templates().at("gemm_nt");
  const core::Sizes sizes{{"M", 2048}, {"N", 2048}, {"K", depth}};
  return kernels::untuned(tmpl, device, tmpl.problem(sizes, dtype, precision)).at(0).variant;
}

TEST(Units, AreChosenOnlyWhereTheDeviceAndThePrecisionAllow) {
  const core::DeviceInfo hopper = as_nvidia({}, 90);
  EXPECT_EQ(first_choice(hopper, float32, Precision::ieee), "tiled");
  EXPECT_EQ(first_choice(hopper, int32, Precision::tf32), "tiled");
  EXPECT_EQ(first_choice(hopper, float32, Precision::tf32x3), "wgmma");
  EXPECT_EQ(first_choice(hopper, float32, Precision::tf32), "tma");
  EXPECT_EQ(first_choice(hopper, bfloat16, Precision::ieee), "tma");
  EXPECT_EQ(first_choice(hopper, bfloat16, Precision::ieee, 2047), "wgmma");
  EXPECT_EQ(first_choice(hopper, float64, Precision::ieee), "mma");
  EXPECT_EQ(first_choice(as_nvidia({}, 86), bfloat16, Precision::ieee), "mma");
  EXPECT_EQ(first_choice(as_nvidia({}, 75), float16, Precision::ieee), "tiled");
  EXPECT_EQ(first_choice({}, float32, Precision::tf32), "tiled");
}

TEST(Units, ATileIsRefusedOnlyForTheDtypesThatItDoesNotFit) {
  const Candidate large = make_candidate("gemm_nn", {"wgmma", {{"tile_m", 256}, {"tile_n", 192}}});
  const Context context = new_context(as_nvidia(device_info(), 90));
  EXPECT_NO_THROW(context.queue().set_override("gemm_nn", float16, large));
  EXPECT_ERROR(ValueError, context.queue().set_override("gemm_nn", float32, large), "registers");
}

/// The macros by which `tma` learns what the copy engine can move.
std::string macros_of(const View& target, const View& value) {
  const planner::Step step = plan_into(target, value).at(0);
  const std::string source =
      source_of(step, make_candidate(step.template_name, {"tma", {}}), as_nvidia({}, 90));
  std::vector<std::string_view> held;
  for (const auto& [name, word] : {std::pair("A_IS_MATRIX", "A"),
                                   {"B_IS_MATRIX", "B"},
                                   {"TARGET_IS_MATRIX", "T"},
                                   {"RESULT_IS_ROUNDED", "rounded"},
                                   {"RESULT_IS_BARE", "bare"}}) {
    if (contains(source, {fmt::format("#define {} 1", name)})) held.emplace_back(word);
  }
  return fmt::to_string(fmt::join(held, " "));
}

TEST(Units, LeaveToTheCopyEngineOnlyWhatItCanTake) {
  const View all = data({2, 64, 64}, float16);
  const View target = data({2, 64, 64}, float16);
  const View narrow = part(all, {Slice{}, Slice{}, Slice{0, 61}});
  EXPECT_EQ(macros_of(target, product(all, all)), "A B T rounded bare");
  EXPECT_EQ(macros_of(target, product(narrow, turned(narrow))), "A B T rounded bare");
  EXPECT_EQ(macros_of(target, product(narrow, turned(part(all, {Slice{}, Slice{}, Slice{3, 64}})))),
            "A T rounded bare");
  EXPECT_EQ(macros_of(target, product(part(all, {Slice{{}, {}, -1}}), all)), "B T rounded bare");
  EXPECT_EQ(macros_of(part(target, {Slice{}, Slice{}, Slice{0, 61}}), product(all, narrow)),
            "A B rounded bare");
  EXPECT_EQ(macros_of(target, op(Op::add, product(all, all), all)), "A B T rounded");
  EXPECT_EQ(macros_of(data({2, 64, 64}), product(all, all)), "A B T rounded");
  EXPECT_EQ(macros_of(data({2, 64, 64}), kernels::matmul(all, all, {}, float32)), "A B T bare");
}

TEST(Units, GiveWayToAPortableVariantIfTheirProbesFail) {
  if (device_info().has_ptx) GTEST_SKIP() << "the probes pass here";
  core::DeviceInfo impostor = as_nvidia(device_info(), 90);
  impostor.groups_share_results = false;
  impostor.compute_units = 1;
  const Context context = new_context(impostor);
  const Array ones = upload(Values(40 * 20, 1), {40, 20}, float32, context);
  context.queue().set_precision(Precision::tf32);
  const Array product = dot(ones, ones.T());
  EXPECT_EQ(explain(product).at(0).candidate.variant, "tma");
  EXPECT_EQ(download(enqueue(product).result), Values(40 * 40, 20));
  EXPECT_EQ(explain(product).at(0).candidate.variant, "tiled");

  context.queue().set_override("gemm_nt", float32, {"mma", {{"warps_n", 2}}});
  EXPECT_ERROR(DeviceError, enqueue(product), "mma", "probe");
  EXPECT_ERROR(ValueError, enqueue(dot(ones, ones.T(), Precision::ieee)), "tf32 and tf32x3");
}

TEST(Units, PrecisionComesFromTheCallThenTheQueueThenTheEnvironment) {
  const Variable asked("TILEWRIGHT_PRECISION", "tf32x3");
  const Context context = new_context(as_nvidia(device_info(), 80));
  const auto runs_as = [&](std::optional<Precision> precision) {
    const Array a = empty({64, 64}, float32, context);
    const std::string source = explain(dot(a, a, precision)).at(0).source;
    return contains(source, {"#define SPLITS_IN_THREE 1"})   ? Precision::tf32x3
           : contains(source, {"#define SPLITS_IN_THREE 0"}) ? Precision::tf32
                                                             : Precision::ieee;
  };
  EXPECT_EQ(runs_as(std::nullopt), Precision::tf32x3);
  context.queue().set_precision(Precision::tf32);
  EXPECT_EQ(runs_as(std::nullopt), Precision::tf32);
  EXPECT_EQ(runs_as(Precision::ieee), Precision::ieee);

  const Variable wrong("TILEWRIGHT_PRECISION", "fast");
  EXPECT_ERROR(ValueError, new_context(), "TILEWRIGHT_PRECISION", "'fast'");
}

}  // namespace
}  // namespace tilewright::test
