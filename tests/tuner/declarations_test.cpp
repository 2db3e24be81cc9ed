// Flags, workloads and shapes follow a template's declaration, whatever its sizes are called.
#include "support/text.hpp"
#include "tests/support/support.hpp"
#include "tests/tuner/templates.hpp"
#include "tuner/workers/protocol.hpp"
#include "tuner/workload/workload.hpp"

namespace tilewright::tuner {
namespace {

class DeclaredSizes : public testing::Test {
 protected:
  /// Its kernels are never run.
  const Template& declare(const std::string& name) {
    Template tmpl = builtin("elementwise_2d");
    tmpl.name = tmpl.family = name;
    tmpl.sizes = {{"images", true}, {"H"}, {"W"}};
    tmpl.column_major.swapped = {"H", "W"};
    tmpl.exercise.inputs = kernels::with_axes({{"H", "W"}}, "images");
    tmpl.exercise.outputs = kernels::with_axes({{"H", "W"}, {"W"}}, "images");
    tmpl.exercise.small_size = 64;
    tmpl.exercise.patterns.clear();
    return templates.add(std::move(tmpl));
  }

  Options parse(const std::string& line) const {
    return parse_options(support::split(line, ' '), templates);
  }
  std::string tasks(const std::string& line) const { return describe(tasks_of(parse(line), {})); }
  std::string workload(const std::string& text) const {
    return tasks("--workload " + folder.write("w.csv", text));
  }

  test::Folder folder;
  Registry templates = kernels::builtin_templates();
  const Template& blur = declare("blur");
};

TEST_F(DeclaredSizes, GiveTheFlags) {
  EXPECT_EQ(tasks("--blur --shape 720x1280,3x1x9"), "blur float32 720x1280 3x1x9; \n");
  EXPECT_EQ(tasks("--shape W=1280,H=720 --shape images=2,H=3,W=4"),
            "blur float32 720x1280 2x3x4; \n");
  EXPECT_EQ(tasks("--template blur --layout column --shape 2x3x4"), "blur float32 2x4x3; \n");
  EXPECT_ERROR(UsageError, parse("--blur --shape H=720"), "whose sizes are images, H, W");
  EXPECT_ERROR(UsageError, parse("--shape H=1,W=2,D=3"), "fits none");
  EXPECT_ERROR(UsageError, parse("--shape H=1,H=2"), "each size once");
  EXPECT_ERROR(UsageError, parse("--shape H=1,W=0"), "positive");
  EXPECT_TRUE(test::contains(help_text(templates), {"[images] H W", "of the family gemm"}));
}

TEST_F(DeclaredSizes, LeaveAFlagItsMeaningIfATemplateHasItsName) {
  declare("fresh");
  EXPECT_EQ(tasks("--fresh --blur --shape 2x3"), "blur float32 2x3; \n");
  EXPECT_EQ(tasks("--template fresh --shape 2x3"), "fresh float32 2x3; \n");
}

TEST_F(DeclaredSizes, GiveTheColumnsOfAWorkload) {
  EXPECT_EQ(workload("w,h,Images,calls\n9,1,,5\n4,3,2,6\n9,1,1,2\n"),
            "blur float32 1x9 2x3x4; 7 6\n");
  EXPECT_EQ(workload("template,shape\nblur,3x4\nblur,2x3x4\n"), "blur float32 3x4 2x3x4; \n");
  EXPECT_ERROR(Error, workload("H\n3\n"), "give N, or M and N, or M, N and K, or H and W");
}

TEST_F(DeclaredSizes, GiveTheShapesToCheck) {
  const Sizes sizes{{"images", 7}, {"H", 1003}, {"W", 40}};
  const Sizes small = shrink(blur, sizes);
  EXPECT_EQ(format_sizes(blur, small), "2x75x40");
  EXPECT_EQ(alignment_class(blur, small, float16), alignment_class(blur, sizes, float16));
  EXPECT_EQ(elements(blur, small), 2 * (2 * 75 * 40 + 40));
  EXPECT_EQ(format_sizes(blur, aligned_shape(blur)), "48x48");
  EXPECT_EQ(format_sizes(blur, ragged_shape(blur)), "51x53");
}

TEST_F(DeclaredSizes, NameTheSizesInARequest) {
  const Request sent = request_for({&blur}, Action::verify, {}, {ragged_shape(blur)});
  const Request received = decode_request(encode(sent), templates);
  EXPECT_EQ(received.tmpl, &blur);
  EXPECT_EQ(to_string(received.shapes.at(0)), "images=1 H=51 W=53");
  EXPECT_ERROR(ValueError, decode_request(encode(sent), kernels::builtin_templates()), "'blur'");
}

}  // namespace
}  // namespace tilewright::tuner
