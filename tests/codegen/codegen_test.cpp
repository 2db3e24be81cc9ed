// The programs that steps render to, mostly on devices that need not exist.
#include <algorithm>
#include <cmath>

#include "codegen/fused.hpp"
#include "kernel/candidate.hpp"
#include "kernel/render.hpp"
#include "support/text.hpp"
#include "support/trigonometry.hpp"
#include "tests/support/graphs.hpp"

namespace tilewright::test {
namespace {

/// The program of each variant that any device can run, with its default parameters.
std::vector<kernels::Program> programs_of(const planner::Step& step) {
  const kernels::Template& tmpl = template_of(step);
  std::vector<kernels::Program> programs;
  programs.reserve(tmpl.variants.size());
  for (const kernels::Variant& variant : tmpl.variants) {
    if (!variant.requirements.empty()) continue;
    programs.push_back(
        kernels::render(tmpl, step, kernels::complete(tmpl, {variant.name, {}}), {}));
  }
  return programs;
}

std::vector<std::string> sources_of(const View& value) {
  std::vector<std::string> sources;
  for (const kernels::Program& program : programs_of(plan_of(value).at(0)))
    sources.push_back(program.source);
  return sources;
}

/// One expression for each family of templates, with a scalar in it.
std::vector<View> scaled_expressions(int64_t size, double factor, DType dtype = float32) {
  const View a = data({size, size}, dtype);
  std::vector<View> all{a,           turned(a),   total(a),
                        total(a, 0), total(a, 1), product(a, data({size, 2 * size}, dtype))};
  for (View& each : all) each = op(Op::multiply, each, Scalar(factor));
  return all;
}

/// The names and numbers of a program, outside its comments.
std::vector<std::string> words_of(const std::string& source) {
  std::vector<std::string> words(1);
  for (const std::string& line : support::split(source, '\n')) {
    for (const char c : line.substr(0, line.find("//")) + " ") {
      if (std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '.') {
        words.back() += c;
      } else if (!words.back().empty()) {
        words.emplace_back();
      }
    }
  }
  return words;
}

bool is_double(const std::string& word) {
  const size_t digits = word.find_first_not_of("0123456789");
  const bool is_real = digits > 0 && digits != std::string::npos && word[digits] == '.';
  return word.starts_with("double") || word == "cl_khr_fp64" || (is_real && word.back() != 'f');
}

TEST(Codegen, NoDoubleLeaksIntoAFloatKernel) {
  std::vector<View> values = scaled_expressions(64, 0.5);
  values.push_back(op(Op::sqrt, op(Op::divide, data({9}, int32), Scalar(3))));
  values.push_back(op(Op::pow, data({9}, float16), Scalar(0.3)));
  for (const View& value : values) {
    for (const std::string& source : sources_of(value)) {
      for (const std::string& word : words_of(source))
        ASSERT_FALSE(is_double(word)) << word << " in " << source.substr(0, source.find('\n'));
    }
  }
  const auto words = words_of(sources_of(scaled_expressions(64, 0.5, float64)[0])[0]);
  EXPECT_TRUE(std::any_of(words.begin(), words.end(), is_double));
}

TEST(Codegen, SizesAndScalarsStayOutOfTheSource) {
  for (const int64_t ragged : {0, 1}) {
    const std::vector<View> small = scaled_expressions(64 + ragged, 2);
    const std::vector<View> large = scaled_expressions(4000 + ragged, -0.125);
    for (size_t at = 0; at < small.size(); ++at)
      EXPECT_TRUE(sources_of(small[at]) == sources_of(large[at])) << "expression " << at;
  }
}

TEST(Codegen, IndicesWidenBeforeTheyOverflow) {
  const auto index_bytes = [](const View& value) {
    return codegen::generate(plan_of(value).at(0).ports, {}, {4, false}).index_bytes;
  };
  const int64_t huge = (int64_t{1} << 31) + 1;
  EXPECT_EQ(index_bytes(total(data({1 << 20}))), 4);
  EXPECT_EQ(index_bytes(total(data({huge}))), 8);
  // Tiles of 1536 columns make a grid of over 2^30, which a loop adds to the last column.
  EXPECT_EQ(index_bytes(op(Op::negative, data({(1 << 30) - 1}))), 8);
  EXPECT_EQ(index_bytes(total(part(data({huge}), {Slice{-2}}))), 8);
  EXPECT_EQ(index_bytes(total(data({1 << 16, 1 << 16}), 0)), 8);
  EXPECT_EQ(index_bytes(product(data({2, 1 << 16}), data({1 << 16, 1 << 16}))), 8);
}

TEST(Codegen, AHugeAngleSpoilsNoOtherLaneInAnyVariant) {
  const Context context = new_context();
  const Values angles{0x1p100, 0x1p-10, 0.5, 2};
  for (const char* variant : {"strided", "contiguous"}) {
    context.queue().set_override("elementwise_1d", float32,
                                 {variant, {{"vector_width", 4}, {"group_n", 1}}});
    const Values found = download(sin(upload(angles, {}, float32, context)));
    for (size_t at = 0; at < angles.size(); ++at)
      EXPECT_NEAR(found[at], support::sine(angles[at]), 1e-6) << variant;
  }
}

TEST(Codegen, ArgumentsFitTheSmallestLimitThatOpenClAllows) {
  // Strided operands of high rank and 64-bit indices take the most.
  const auto operand = [] {
    return part(data({64, 64, 64, 64, 64, 64}), std::vector<Index>(6, Slice{0, 60}));
  };
  View x = operand();
  for (int step = 0; step < 100; ++step) x = op(Op::add, op(Op::multiply, x, Scalar(2)), operand());
  for (const View& value : {x, total(x, {1, 3}), op(Op::add, product(operand(), operand()), x)}) {
    for (const planner::Step& step : plan_of(value, 1024)) {
      for (const kernels::Program& program : programs_of(step))
        EXPECT_LE(8 * program.schedule.launches[0].arguments.size(), 1024) << step.template_name;
    }
  }
}

}  // namespace
}  // namespace tilewright::test
