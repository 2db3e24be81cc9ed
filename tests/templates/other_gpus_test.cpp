// The portable GPU variants must compile to machine code for Intel's and AMD's GPUs. Both
// compilers work with no GPU present.
#include <cstdlib>
#include <set>

#include <fmt/core.h>

#include "expression/channels_last.hpp"
#include "kernel/candidate.hpp"
#include "kernel/render.hpp"
#include "support/text.hpp"
#include "templates/attention/attend.hpp"
#include "templates/conv/convolve.hpp"
#include "templates/scan/folds.hpp"
#include "templates/sort/order.hpp"
#include "tests/support/graphs.hpp"
#include "tests/templates/guarded.hpp"

namespace tilewright::test {
namespace {

struct Target {
  std::string name;
  /// Compiles kernel.cl, with the vendor's built-in functions.
  std::string command;
  bool has_float64;

  friend std::ostream& operator<<(std::ostream& out, const Target& t) { return out << t.name; }
};

Target intel(const std::string& chip, bool has_float64) {
  return {"intel_" + chip,
          fmt::format("ocloc compile -file kernel.cl -device {} -options '-w -cl-std=CL1.2'", chip),
          has_float64};
}

Target amd(const std::string& chip) {
  return {"amd_" + chip,
          fmt::format("clang-15 -x cl -cl-std=CL1.2 -w -O3 -target amdgcn-amd-amdhsa -mcpu={} "
                      "--rocm-device-lib-path=$(echo /usr/lib/*/amdgcn/bitcode) -c kernel.cl && "
                      "! nm --undefined-only kernel.o | grep .",
                      chip),
          true};
}

AssertionResult compiles(const Target& target, const std::string& source) {
  const Folder folder;
  folder.write("kernel.cl", source);
  const std::string command =
      fmt::format("cd '{}' && ({}) >log 2>&1", folder.path(), target.command);
  if (std::system(command.c_str()) == 0) return testing::AssertionSuccess();
  return testing::AssertionFailure() << read_text(folder.path("log"));
}

/// A step of each template, with fused work. Odd sides leave the operands unaligned.
std::vector<planner::Step> steps_in(DType dtype, int64_t side) {
  const View vector = data({side * side}, dtype);
  const View matrix = data({side, side}, dtype);
  const View bias = data({side}, dtype);
  const auto argmax = [](const View& x, const Axes& axes) {
    return kernels::ReducedAxes(x.shape(), axes, false, "argmax").fold(x, {Op::maximum, true});
  };
  std::vector<View> results{op(Op::pow, op(Op::sin, vector), vector),
                            op(Op::floor_divide, turned(matrix), bias),
                            total(op(Op::multiply, vector, vector)),
                            argmax(matrix, 1),
                            total(op(Op::abs, matrix), 0),
                            kernels::scan(vector, 0, {Op::add})};
  for (const View& a : {matrix, turned(matrix)}) {
    for (const View& b : {matrix, turned(matrix)})
      results.push_back(op(Op::maximum, product(a, b), bias));
  }
  for (const int64_t axis : {1, 0}) {
    const kernels::ReducedAxes lines(matrix.shape(), axis, true, "max");
    const View wide = expression::converted(matrix, expression::working_dtype(dtype));
    results.push_back(op(Op::subtract, matrix, lines.fold(wide, {Op::maximum})));
  }
  const View heads = data({2, side, side / 16}, is_floating(dtype) ? dtype : float16);
  results.push_back(
      kernels::attention::attend(heads, heads, heads, data({side}, boolean), true, std::nullopt));
  // The last of these is depthwise.
  for (const auto& [is_last, channels] : {std::pair(false, 8), {true, 8}, {true, 1}}) {
    View image = data({2, side / 16, side / 16, 8}, heads.dtype());
    View weight = data({16, 3, 3, channels}, heads.dtype());
    for (View* x : {&image, &weight}) x->layout = expression::from_channels_last(x->layout);
    if (!is_last) weight = data(weight.shape(), weight.dtype());
    results.push_back(
        kernels::convolve(image, weight, {kernels::Window::centered({3, 3}), is_last}));
  }
  results.push_back(kernels::sort_by_key(vector, vector, 0).back());
  std::vector<planner::Step> steps;
  steps.reserve(results.size());
  for (const View& result : results) steps.push_back(plan_of(result).at(0));
  return steps;
}

class OtherGpus : public testing::TestWithParam<Target> {
 protected:
  void SetUp() override {
    device_.has_float64 = GetParam().has_float64;
    if (const AssertionResult works = compiles(GetParam(), "kernel void nothing(void) {}"); !works)
      GTEST_SKIP() << "this needs ocloc, or clang-15 and rocm-device-libs: " << works.message();
  }

  /// One that the tuner might try, small enough to compile quickly.
  Candidate draw_candidate(const kernels::Template& tmpl, const kernels::Variant& variant,
                           const kernels::Problem& problem) {
    for (int attempt = 0; attempt < 1000000; ++attempt) {
      Candidate candidate{variant.name, {}};
      for (const kernels::Parameter& parameter : variant.parameters)
        candidate.parameters[parameter.name] = pick(random_, parameter.searched);
      const kernels::Setting s{candidate.parameters, device_, problem};
      if (s["item_m"] * s["item_n"] * s["unroll"] <= 64 &&
          !kernels::find_fault(tmpl, candidate, device_, problem))
        return candidate;
    }
    throw std::runtime_error("the device can run no candidate of " + variant.name);
  }

  void check(const planner::Step& step, const Candidate& candidate) {
    const kernels::Template& tmpl = template_of(step);
    EXPECT_TRUE(compiles(GetParam(), kernels::render(tmpl, step, candidate, device_).source))
        << step.template_name << " " << name_of(step.problem.dtype) << " " << to_string(candidate);
  }

  core::DeviceInfo device_;
  Random random_{std::stoull(support::fingerprint(GetParam().name), nullptr, 16)};
};

TEST_P(OtherGpus, UntunedChoicesCompile) {
  std::set<std::string> seen;
  for (const planner::Step& step : steps_in(float32, 1024)) {
    const kernels::Template& tmpl = template_of(step);
    check(step, kernels::untuned(tmpl, device_, step.problem).at(0));
    seen.insert(tmpl.name);
  }
  EXPECT_EQ(seen.size(), templates().size()) << "steps_in lacks a template";
}

TEST_P(OtherGpus, SampledCandidatesOfEveryPortableVariantCompile) {
  std::vector<DType> dtypes{float16, bfloat16, int64, float32};
  if (device_.has_float64) dtypes.push_back(float64);
  for (size_t at = 0; at < rounds() * templates().size(); ++at) {
    const planner::Step step =
        steps_in(dtypes[at % dtypes.size()], 1023).at(at % templates().size());
    const kernels::Template& tmpl = template_of(step);
    const kernels::Problem& problem = step.problem;
    for (const kernels::Variant& variant : tmpl.variants) {
      if (!variant.for_cpu && !kernels::find_unmet_requirement(variant, device_, problem))
        check(step, draw_candidate(tmpl, variant, problem));
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Compilers, OtherGpus,
                         testing::Values(intel("tgllp", false), amd("gfx90a")),
                         [](const auto& info) { return info.param.name; });

}  // namespace
}  // namespace tilewright::test
