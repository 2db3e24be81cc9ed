// The HTML page and the T4 results, on made-up timings.
#include "tuner/report/report.hpp"

#include "profile/json.hpp"
#include "tests/support/support.hpp"
#include "tests/tuner/templates.hpp"
#include "tuner/measure/clock.hpp"
#include "tuner/report/rows.hpp"

namespace tilewright::tuner {
namespace {

using profile::Json;
using test::contains;

Candidate tiled(int64_t slab) { return make_candidate("gemm_nn", {"tiled", {{"slab", slab}}}); }

/// 2 GFLOP go from 4 ms to 2.5 ms. The thin shape moves 8.016 MB, and stays at 1 ms.
EntryResult made_up(const DeviceInfo& device, const std::string& reason) {
  EntryResult result;
  result.task = {&builtin("gemm_nn"),
                 float32,
                 {product_of(1000, 1000, 1000), product_of(2, 1000, 2000)},
                 false,
                 Precision::ieee,
                 {10, 5},
                 {40000, 5000}};
  result.trials = {{tiled(16), {4000, 1000}}, {tiled(8), {2500, 1250}}, {tiled(4), {0, 0}, reason}};
  result.improvements = {{1, 1, 1}, {4, 2, 1.5}};
  result.finals = {{tiled(16), tiled(8)}, {{4000, 2500}, {1000, 1250}}, {0, 0}};
  result.fit = fit_entry(result.task, device, result.finals);
  result.seconds = 10;
  return result;
}

TEST(Page, ShowsGainsCeilingsWinnersAndRejections) {
  const DeviceInfo device;
  const std::vector results{made_up(device, "it hung")};
  const std::string page = html_report({device, "p.json", 12, results, {5, 20, 1000, 500}});
  EXPECT_TRUE(
      contains(page, {"1000x1000x1000", "time before", "4.00 ms", "500 GFLOP/s", "speed after",
                      "800 GFLOP/s", "1.00 TFLOP/s", "<td>#0", "1.60&times;",
                      "80% <small>arithmetic", "40% <small>memory", "45.0 ms before, 30.0 ms after",
                      "tiled slab=8", "1.500&times; after 2", "tiled slab=4", "it hung"}));
  const std::string past_plain = html_report({device, "p.json", 12, results, {5, 20, 100, 50}});
  EXPECT_TRUE(
      contains(past_plain, {"unknown <small>8.0&times; plain arithmetic", "40% <small>memory"}));
  EXPECT_FALSE(contains(past_plain, {"100% <small>"}));
  EXPECT_TRUE(contains(html_report({device, "p.json", 12, results}), {"1.60&times;", "unknown"}));
}

TEST(Reports, GiveSpeedsThreeDigitsAndAUnit) {
  EXPECT_EQ(format_rate(661309.4, "FLOP/s"), "661 TFLOP/s");
  EXPECT_EQ(format_rate(999.7, "B/s"), "1.00 TB/s");
  EXPECT_EQ(format_rate(42.42, "B/s"), "42.4 GB/s");
}

TEST(Reports, SayWhatMadeTheTimingsLessSure) {
  const DeviceInfo device;
  std::vector results{made_up(device, "it hung")};
  for (const auto report : {text_report, json_report, html_report}) {
    results[0].finals.disturbed_shapes = 0;
    results[0].finals.lacks_timer = false;
    EXPECT_FALSE(contains(report({device, "p.json", 12, results}), {"was disturbed"}));
    results[0].finals.disturbed_shapes = 1;
    results[0].finals.lacks_timer = true;
    EXPECT_TRUE(contains(report({device, "p.json", 12, results}),
                         {"1 of 2 shapes was disturbed", "wall clock"}));
  }
}

TEST(Page, KeepsNamesAsTextAndLoadsNothing) {
  const std::string markup = "</title><script src='x'>&\"";
  DeviceInfo device;
  device.name = device.driver = markup;
  const std::vector results{made_up(device, markup)};
  const std::string page = html_report({device, markup, 12, results});
  EXPECT_TRUE(contains(page, {"&#60;/title&#62;&#60;script src=&#39;x&#39;&#62;&#38;&#34;"}));
  for (const char* part : {"<script", "<link", "<img", "url(", "://", "@import"})
    EXPECT_FALSE(contains(page, {part}));
}

TEST(T4, HasAResultForEachCandidateOnEachShape) {
  const test::Folder folder;
  const DeviceInfo device;
  const Task task{&builtin("gemm_nn")};
  Journal journal(folder.path(), "tune", device, kernels::builtin_templates(), "", now());
  journal.add({request_for(task, Action::compare, {tiled(16), tiled(8)},
                           {product_of(2, 3, 4), product_of(5, 6, 7)}),
               {.microseconds = {100, 200, 300, 400}},
               0.5});
  journal.add({request_for(task, Action::screen, {tiled(4)}, {product_of(2, 3, 4)}),
               {"wrong \xff", FailureKind::correctness}});

  const Json json = Json::parse(t4_results(device, journal));
  EXPECT_EQ(json.at("schema_version"), "1.0.0");
  const Json& results = json.at("results");
  ASSERT_EQ(results.size(), 5U);
  EXPECT_EQ(results[0].at("times").at("compilation_time"), 500);
  EXPECT_EQ(results[2].at("configuration").at("M"), 5);
  EXPECT_EQ(results[2].at("configuration").at("slab"), 16);
  EXPECT_EQ(results[2].at("measurements").at(0),
            (Json{{"name", "time"}, {"value", 0.3}, {"unit", "ms"}}));
  EXPECT_EQ(results[2].at("invalidity"), "correct");
  EXPECT_EQ(results[4].at("invalidity"), "correctness");
  EXPECT_EQ(results[4].at("correctness"), 0);
}

}  // namespace
}  // namespace tilewright::tuner
