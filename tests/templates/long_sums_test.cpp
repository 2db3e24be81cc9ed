// The error of a sum of floats does not grow with its length, wherever the long loop is.
#include <cmath>

#include <tilewright/algorithms.hpp>

#include "profile/shipped.hpp"
#include "tests/support/quirks.hpp"
#include "tests/templates/long_sum.hpp"
#include "tests/templates/sweep.hpp"

namespace tilewright::test {
namespace {

/// A variant with small tiles, and counts of groups that make each of its loops long in turn.
struct Extreme {
  std::string template_name;
  Candidate candidate;
  std::string split_by;
  std::vector<int64_t> ways;

  std::string name() const { return template_name + "_" + candidate.variant; }
  friend std::ostream& operator<<(std::ostream& out, const Extreme& e) { return out << e.name(); }
};

bool can_run(const Candidate& candidate) {
  return candidate.variant != "chained" || device_info().groups_share_results;
}

class LongLoops : public testing::TestWithParam<Extreme> {
 protected:
  void SetUp() override {
    if (!can_run(GetParam().candidate)) GTEST_SKIP() << "groups may not wait here";
  }
};

TEST_P(LongLoops, StayAccurate) {
  if (cuts_long_loops()) GTEST_SKIP() << "the driver cannot run such loops";
  auto [template_name, candidate, split_by, ways] = GetParam();
  const Context context = new_context();
  for (const int64_t count : ways) {
    candidate.parameters[split_by] = is_simulated() ? std::min<int64_t>(count, 150) : count;
    EXPECT_TRUE(sums_accurately(context, template_name, candidate));
  }
}

/// Compensation subtracts sums from each other, which must not show in any result.
TEST_P(LongLoops, KeepInfinitiesNaNAndNegativeZero) {
  const std::string& template_name = GetParam().template_name;
  Candidate candidate = GetParam().candidate;
  candidate.parameters[GetParam().split_by] = 2;
  const Context context = new_context();
  context.queue().set_override(template_name, float32, candidate);
  const bool down = template_name == "reduce_2d_cols";
  const int64_t lines = template_name.ends_with("1d") ? 1 : 5;
  const int64_t length = 15'000 / lines + 1;
  const Shape shape = lines == 1 ? Shape{length}
                      : down     ? Shape{length, lines}
                                 : Shape{lines, length};
  const auto last_sum = [&](double first, double others, double last) {
    Values terms(lines * length, others);
    terms[down ? lines - 1 : (lines - 1) * length] = first;
    terms.back() = last;
    const Array x = upload(terms, shape, float32, context);
    return download(template_name == "scan_1d" ? cumsum(x) : sum(x, down ? 0 : -1)).back();
  };
  EXPECT_EQ(last_sum(-INFINITY, 0.1, 1), -INFINITY);
  EXPECT_EQ(last_sum(1, 1e36, 1), INFINITY);
  EXPECT_TRUE(std::isnan(last_sum(INFINITY, 0.1, -INFINITY)));
  EXPECT_TRUE(std::isnan(last_sum(NAN, 0.1, 1)));
  // As in NumPy, a reduction starts from +0 and a scan from its first element.
  EXPECT_EQ(std::signbit(last_sum(-0.0, -0.0, -0.0)), template_name == "scan_1d");
}

// clang-format off
INSTANTIATE_TEST_SUITE_P(Sweep, LongLoops, testing::Values(
    Extreme{"reduce_1d", {"strided", {{"vector_width", 2}, {"group_n", 2}}}, "groups_n", {1, 50000}},
    Extreme{"reduce_1d", {"contiguous", {{"vector_width", 1}}}, "groups_n", {1, 20000}},
    Extreme{"reduce_2d_rows", {"strided", {{"group_m", 2}, {"group_n", 1}, {"item_m", 2}, {"item_n", 3}}}, "groups_n", {1, 9000}},
    Extreme{"reduce_2d_rows", {"contiguous", {{"vector_width", 1}, {"item_m", 3}}}, "groups_n", {1, 20000}},
    Extreme{"reduce_2d_cols", {"strided", {{"group_m", 1}, {"group_n", 2}, {"item_m", 3}}}, "groups_m", {1, 20000}},
    Extreme{"reduce_2d_cols", {"contiguous", {{"vector_width", 4}, {"item_m", 3}}}, "groups_m", {1, 20000}},
    Extreme{"scan_1d", {"strided", {{"vector_width", 2}, {"group_n", 8}}}, "groups_n", {1, 8}},
    Extreme{"scan_1d", {"chained", {{"vector_width", 4}, {"group_n", 128}, {"item_n", 4}}}, "window", {2}},
    Extreme{"scan_1d", {"contiguous", {{"vector_width", 2}, {"item_n", 3}}}, "groups_n", {1, 2, 9, 5000}}),
    [](const auto& info) { return info.param.name(); });
// clang-format on

using Sums = Sweep;

TEST_P(Sums, SampledCandidatesAreAccurate) {
  const Form form{tmpl_.name, device_info().has_float64 && random_() % 3 == 0 ? float64 : float32};
  if (!is_offered(device_info(), form)) GTEST_SKIP() << "the device cannot run this variant";
  if (is_simulated()) GTEST_SKIP() << "too slow to interpret";
  for (size_t sample = 0; sample < (compiles_slowly() ? 1 : 6); ++sample) {
    Candidate candidate;
    // A larger group may need more registers than the device has.
    do {
      candidate = redraw({GetParam().variant, {}}, form, true);
    } while (cases_->may_be_refused(candidate, form));
    const Context context = context_for(random_() % 2, form);
    EXPECT_TRUE(sums_accurately(context, tmpl_.name, candidate, form.dtype));
  }
}

std::vector<Subject> sums_and_scans() {
  std::vector<Subject> all = each_variant("reduce");
  for (const Subject& scan : each_variant("scan")) {
    // That one takes no long rows.
    if (scan.variant != "teams") all.push_back(scan);
  }
  return all;
}

INSTANTIATE_TEST_SUITE_P(Sweep, Sums, testing::ValuesIn(sums_and_scans()), subject_name);

TEST(LongSum, ShippedCandidatesAreAccurate) {
  if (cuts_long_loops()) GTEST_SKIP() << "the driver cannot run such loops";
  // Where compiling is slow, the first of each entry stands for the rest.
  const bool takes_all = !device_info().is_cpu || rounds() > 1;
  const Context context = new_context();
  int checked = 0;
  for (const auto& [vendor, architecture] :
       {std::pair("nvidia", "sm-90"), {"pocl", "haswell"}, {"pocl", "skylake-avx512"}}) {
    for (const auto& profile : profile::shipped_for({vendor, architecture, ""}, "", "float32")) {
      for (const profile::Entry& entry : profile->entries) {
        const std::string& name = entry.template_name;
        if (entry.dtype != float32 || !(name.starts_with("reduce") || name == "scan_1d")) continue;
        for (const Candidate& candidate : entry.candidates) {
          if (!can_run(candidate)) continue;
          EXPECT_TRUE(sums_accurately(context, name, candidate));
          ++checked;
          if (!takes_all) break;
        }
      }
    }
  }
  EXPECT_GE(checked, 8);
}

TEST(LongSum, MeansOfTenMillionRowsAreAccurate) {
  for (const double found :
       download(mean(full({10'000'000, 3}, 0.1, float32, shared_context()), 0)))
    EXPECT_NEAR(found, 0.1, 1e-6);
}

TEST(LongSum, UntunedChoicesAreAccurateAlongEveryAxis) {
  for (const auto& [lines, down] : {std::pair(1, false), {3, false}, {3, true}, {40, true}}) {
    const int64_t length = 3'000'000 / lines;
    const LongSums sums(shared_context(), float32, lines, length, down);
    const Array& x = sums.terms();
    const Array halves = full({length}, 0.5, float32, shared_context());
    EXPECT_TRUE(sums.are_totals(down ? dot(halves, x) : dot(x, halves), 0.5));
    EXPECT_TRUE(sums.are_running_sums(cumsum(x, sums.axis())));
  }
}

TEST(LongSum, NormsAreAccurate) {
  for (const double found : download(norm(full({4'000'000, 3}, 0.1, float32, shared_context()), 0)))
    EXPECT_NEAR(found, 200, 200e-5);
}

TEST(LongSum, OtherFloatsAreAccurate) {
  for (const DType dtype : {float64, float16, bfloat16}) {
    if (dtype == float64 && !device_info().has_float64) continue;
    const LongSums sums(shared_context(), dtype, 2, 2'000'000, true);
    EXPECT_TRUE(sums.are_totals(sum(sums.terms(), 0)));
    EXPECT_TRUE(sums.are_running_sums(cumsum(sums.terms(), 0)));
  }
}

TEST(LongSum, ExclusiveScansAreAccurate) {
  constexpr int64_t length = 1'000'000;
  const Array x = full({length}, 0.1, float32, shared_context());
  exclusive_scan(x, x, Scalar(7));
  const Values found = download(x);
  for (int64_t at = 0; at < length; ++at) {
    const double expected = 7 + static_cast<double>(at) * 0.1F;
    ASSERT_NEAR(found[at], expected, 1e-5 * expected) << at;
  }
}

}  // namespace
}  // namespace tilewright::test
