// `tune check` with no file. This program stands between the library and the driver, and plants
// faults in the kernels whose source has a given text.
#include <dlfcn.h>
#include <unistd.h>

#include <cfloat>
#include <csignal>

#include <CL/cl.h>

#include "support/text.hpp"
#include "tests/tuner/process.hpp"
#include "tests/tuner/templates.hpp"
#include "tuner/cli/commands.hpp"
#include "tuner/measure/check/checks.hpp"
#include "tuner/measure/check/dispatcher.hpp"
#include "tuner/measure/check/requests.hpp"
#include "tuner/measure/check/tolerance.hpp"
#include "tuner/workers/target_device.hpp"

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char** texts,
                                     const size_t* lengths, cl_int* status) {
  static const auto loaders = reinterpret_cast<decltype(&clCreateProgramWithSource)>(
      dlsym(RTLD_NEXT, "clCreateProgramWithSource"));
  const std::string planted = tilewright::support::environment("PLANT_AT");
  const std::string fault = tilewright::support::environment("PLANT");
  std::string source = planted.empty() ? "" : std::string(texts[0], lengths[0]);
  const size_t at = source.rfind(planted);
  if (planted.empty() || at == std::string::npos)
    return loaders(context, count, texts, lengths, status);
  if (fault == "crash") std::raise(SIGKILL);  // Leaves no core file.
  if (fault == "stall") sleep(3600);
  const char* text = source.replace(at, planted.size(), fault).c_str();
  return loaders(context, 1, &text, nullptr, status);
}

namespace tilewright::tuner::device_check {
namespace {

using test::contains;

class Plant {
 public:
  /// `fault` is "crash", "stall", or what to put in the place of `text`.
  Plant(const std::string& text, const std::string& fault)
      : text_("PLANT_AT", text), fault_("PLANT", fault) {}

 private:
  test::Variable text_;
  test::Variable fault_;
};

WorkerCommand own_worker(double grace_seconds = 60) {
  return {{support::own_program(), "worker", "plain"}, {}, grace_seconds};
}

/// For one kernel of these float32 operators, `copies` times.
Findings findings_for(const Texts& names, double grace_seconds = 60, size_t copies = 1) {
  Request request{Action::check, &builtin("elementwise_1d")};
  request.candidates = {{"", {{"vector_width", 2}}}};
  request.operations = names;
  const TargetDevice target(parse_options({"check", "--jobs=1"}));
  return run_requests(std::vector(copies, request),
                      target.start_workers(own_worker(grace_seconds)));
}

bool allows(Op op, DType dtype, double a, double got, const FloatSupport& support = {},
            double b = 1) {
  return !find_mismatch({op, dtype, dtype}, {a, dtype}, {b, dtype}, {got, dtype}, support);
}

using DeviceCheck = Tune;

TEST_F(DeviceCheck, FindsNoFaultInTheOperatorsAtTheWidthsThatUsersGet) {
  const profile::Json report =
      json_of({"check", "--dtype=float64,int32", "--template=elementwise_1d,reduce_1d"});
  EXPECT_EQ(report["faults"], profile::Json::array());
  EXPECT_GT(report["checks"], 100);
  EXPECT_EQ(report["skipped"], 0);
  EXPECT_TRUE(fails(2, {"--all"}, {"--all", "check"}));
  EXPECT_TRUE(fails(2, {"check", "--dtype", "bool", "--template", "gemm"}, {"no check"}));
}

TEST_F(DeviceCheck, ReportsAWrongResultAndFails) {
  const Plant plant("return a ^ b;", "return a | b;");
  testing::internal::CaptureStdout();
  EXPECT_EQ(
      check_device(parse_options({"check", "--dtype=bool", "--elementwise_1d"}), own_worker()), 1);
  EXPECT_TRUE(contains(testing::internal::GetCapturedStdout(),
                       {test::device_info().name, test::device_info().driver, "_xor bool, width ",
                        "Input true, true: got true, expected false"}));
}

TEST_F(DeviceCheck, FindsAFaultThatNeedsASubnormalInAnotherLane) {
  const Plant plant("INLINE void input(",
                    "INLINE float4 faulty(float4 v) {\n"
                    "  return as_uint(v.s3) == 1 ? (float4)(0, tanh(v).s123) : tanh(v);\n"
                    "}\n"
                    "#undef tanh\n"
                    "#define tanh faulty\n"
                    "INLINE void input(");
  const Texts faults = check_operators(test::new_context(), float32, 4, {"exp", "tanh"});
  ASSERT_EQ(faults.size(), 1);
  EXPECT_TRUE(contains(faults[0], {"tanh float32, width 4", "within 5 ulp", "in lane"}));
}

TEST_F(DeviceCheck, FindsFaultsInReductionsAndTemplates) {
  const Task task{&builtin("elementwise_2d"), int32};
  {
    const Plant plant("return a > b;", "return a < b;");
    EXPECT_TRUE(contains(check_reduction(test::new_context(), int8, "argmax", {67, 131}, 1).at(0),
                         {"argmax int8", "expected", "vector_width="}));
  }
  const Plant plant("return (U)a * (U)b;", "return a + b;");
  EXPECT_TRUE(contains(check_template(test::new_context(), task, matrix_of(67, 131)).at(0),
                       {"elementwise_2d int32", "wrong result at 67x131", "vector_width="}));
}

TEST_F(DeviceCheck, NamesTheOperatorThatCrashesTheDriver) {
  const Plant plant("cbrt(", "crash");
  const Findings findings = findings_for({"sqrt", "cbrt", "add"});
  ASSERT_EQ(findings.faults.size(), 1);
  EXPECT_TRUE(findings.faults[0].starts_with("cbrt float32, width 2: it crashed"));
  EXPECT_EQ(findings.skipped, 0);
}

TEST_F(DeviceCheck, ReportsStallsAndGivesUpAfterMany) {
  const Plant plant("cbrt(", "stall");
  const Findings findings = findings_for({"cbrt"}, 0.05, 12);
  EXPECT_TRUE(findings.faults.at(0).starts_with("cbrt float32, width 2: it hung"));
  EXPECT_EQ(findings.faults.size(), 10);
  EXPECT_EQ(findings.skipped, 2);
}

TEST(Tolerance, IsOpenClsBound) {
  const double ulp = FLT_EPSILON;
  EXPECT_TRUE(allows(Op::exp2, float32, 0, 1 + 3 * ulp));
  EXPECT_FALSE(allows(Op::exp2, float32, 0, 1 + 4 * ulp));
  EXPECT_TRUE(allows(Op::exp2, float32, 0, 1 + 4 * ulp, {.is_embedded = true}));
  EXPECT_FALSE(allows(Op::exp2, float16, 0, 1 + 0x1p-10));
  EXPECT_FALSE(allows(Op::divide, float32, 1, 1 + ulp));
  EXPECT_TRUE(allows(Op::divide, float32, 1, 1 + 2 * ulp, {.has_exact_divide = false}));
  EXPECT_FALSE(allows(Op::divide, float64, 1, 1 + DBL_EPSILON, {.has_exact_divide = false}));
  EXPECT_FALSE(allows(Op::sin, float32, -0.0, 0.0));
  EXPECT_FALSE(allows(Op::log, float32, -1, -INFINITY));
  EXPECT_FALSE(allows(Op::log, float32, 0, -FLT_MAX));
  EXPECT_FALSE(allows(Op::log, float32, 2, NAN));
}

TEST(Tolerance, LetsOnlyADeviceThatSaysSoFlushSubnormals) {
  const FloatSupport flushes{.keeps_subnormals = false};
  for (const FloatSupport& support : {flushes, FloatSupport{}}) {
    const bool may = !support.keeps_subnormals;
    EXPECT_EQ(allows(Op::log, float32, 0x1p-140, -INFINITY, support), may);
    EXPECT_EQ(allows(Op::square, bfloat16, 0x1p-65, 0, support), may);
    EXPECT_EQ(allows(Op::greater, float32, 0x1p-140, 0, support, 0), may);
  }
  EXPECT_FALSE(allows(Op::square, float32, 0x1p-60, 0, flushes));
  EXPECT_FALSE(allows(Op::positive, float16, 0x1p-24, 0, flushes));
  EXPECT_FALSE(allows(Op::positive, float64, 0x1p-1074, 0, flushes));
}

TEST(DeviceCheckRequests, CoverEveryOperatorDtypeWidthAndTemplateThatTheDeviceHas) {
  DeviceInfo device;
  device.has_float64 = false;
  std::set<std::string> subjects;
  for (Request request : list_requests(parse_options({"check", "--all"}), device)) {
    EXPECT_NE(request.dtype, float64);
    subjects.insert(request.tmpl->name);
    for (const std::string& name : Texts(request.operations)) {
      request.operations = {name};
      subjects.insert(subject_of(request));
      subjects.insert(name);
    }
  }
  for (const FunctionInfo& each : elementwise_functions())
    EXPECT_TRUE(subjects.contains(std::string(each.name))) << each.name;
  for (const TemplateInfo& each : templates()) EXPECT_TRUE(subjects.contains(each.name));
  EXPECT_TRUE(subjects.contains("right_shift uint16, width 16"));
  EXPECT_FALSE(subjects.contains("astype from float64"));
  EXPECT_ERROR(Error, list_requests(parse_options({"check", "--float64"}), device), "no float64");
}

}  // namespace
}  // namespace tilewright::tuner::device_check
