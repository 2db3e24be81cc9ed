// Search and fitting, on made-up timings.
#include <cmath>

#include "kernel/candidate.hpp"
#include "profile/selector.hpp"
#include "tests/support/support.hpp"
#include "tests/tuner/templates.hpp"
#include "tuner/search/entries.hpp"
#include "tuner/search/fitting.hpp"
#include "tuner/search/suggestions.hpp"

namespace tilewright::tuner {
namespace {

using profile::Entry;
using Times = std::vector<double>;

const DeviceInfo gpu;
const Template& elementwise = builtin("elementwise_1d");

/// Vectors of 1024, 2048, ... elements.
Task vector_task(int shapes) {
  Task task{&builtin("elementwise_1d"), float32, {}, true};
  for (int at = 0; at < shapes; ++at) task.shapes.push_back(vector_of(int64_t{1024} << at));
  return task;
}

Candidate numbered(int64_t number) {
  return make_candidate("elementwise_1d", {"strided", {{"fill", number + 1}}});
}

/// One row of times for each shape. Candidate 0 is the incumbent.
Fit fit_of(const std::vector<Times>& rows, const DeviceInfo& device = gpu) {
  Finals finals{{}, rows, std::vector<size_t>(rows.size())};
  for (int64_t at = 0; at < std::ssize(rows.front()); ++at)
    finals.candidates.push_back(numbered(at));
  return fit_entry(vector_task(static_cast<int>(rows.size())), device, finals);
}

Candidate winner_of(const Entry& entry, size_t shape) {
  return entry.candidates.at(entry.shapes.at(shape).winner);
}

Candidate predicted(const Entry& entry, int64_t size) {
  const profile::CandidateSelector selector(
      builtin(entry.template_name), entry, {entry.candidates.begin(), entry.candidates.end()}, gpu);
  return entry.candidates.at(selector.rank(vector_of(size)).front());
}

/// Candidate 1 wins the six small shapes, and candidate 2 the six large ones.
Fit two_regimes() {
  std::vector<Times> rows(6, {30, 10, 20});
  rows.resize(12, {300, 200, 100});
  return fit_of(rows);
}

Entry covering() {
  Entry entry = two_regimes().entry;
  entry.covers = {vector_of(1), vector_of(int64_t{1} << 40)};
  return entry;
}

Entry tuned_on(int64_t size, const Candidate& winner) {
  Entry entry{"elementwise_1d"};
  entry.candidates = {winner};
  entry.shapes = {{vector_of(size), 0, {5}}};
  return entry;
}

/// Grows with each parameter's distance from the optimum's.
double planted_time(const Candidate& candidate, const Candidate& optimum) {
  if (candidate.variant != optimum.variant) return 1000;
  double time = 10;
  for (const auto& [name, value] : optimum.parameters) {
    const auto ratio =
        static_cast<double>(candidate.parameters.at(name) + 1) / static_cast<double>(value + 1);
    time += std::abs(std::log2(ratio));
  }
  return time;
}

void explore(Search& search, const Candidate& optimum, int steps) {
  for (int step = 0; step < steps; ++step) {
    for (const auto& proposal : {search.propose(), search.propose_built()}) {
      if (!proposal) continue;
      search.record(*proposal,
                    Times(proposal->shapes.size(), planted_time(proposal->candidate, optimum)));
    }
  }
}

Candidate valid_sample(const Task& task, uint64_t seed) {
  const Space space(task, gpu);
  Random random(seed);
  for (;;) {
    Candidate candidate = space.sample("strided", random);
    if (space.is_valid(candidate)) return candidate;
  }
}

TEST(Search, PassesOverASuggestionThatIsBeingTimed) {
  const Task task = vector_task(1);
  const Candidate incumbent = valid_sample(task, 1);
  const Candidate other = valid_sample(task, 2);
  Search search(task, gpu, 0);
  search.suggest(incumbent, task.shapes[0]);
  search.suggest(other, task.shapes[0]);
  search.expect(incumbent);
  EXPECT_EQ(search.propose().value().candidate, other);
  EXPECT_EQ(count_tried(search.trials()), 0U);
}

TEST(Search, FindsAPlantedOptimum) {
  // So long that every value of `fill` changes the launch; the search skips those that do not.
  Task task = vector_task(3);
  for (Sizes& sizes : task.shapes) sizes = vector_of(sizes["N"] << 18);
  for (uint64_t seed = 0; seed < 3; ++seed) {
    const Candidate optimum = valid_sample(task, 100 + seed);
    Search search(task, gpu, seed);
    explore(search, optimum, 200);
    for (size_t shape = 0; shape < 3; ++shape) EXPECT_EQ(search.best(shape), 10) << seed;
    EXPECT_EQ(pick_finalists(search.trials(), 1), std::vector{optimum});
  }
}

TEST(Search, ProposesValidCandidatesAndRepeatsWithItsSeed) {
  for (const Template* each : kernels::builtin_templates().all()) {
    const Template& tmpl = *each;
    const Task task{&tmpl, float32, default_shapes(tmpl, float32, gpu, 4, 0), true};
    const Space space(task, gpu);
    Search first(task, gpu, 7);
    Search second(task, gpu, 7);
    const Candidate optimum =
        kernels::untuned(tmpl, gpu, tmpl.problem(task.shapes[0], float32)).front();
    explore(first, optimum, 10);
    explore(second, optimum, 10);
    ASSERT_FALSE(first.trials().empty()) << tmpl.name;
    ASSERT_EQ(first.trials().size(), second.trials().size());
    for (size_t at = 0; at < first.trials().size(); ++at) {
      EXPECT_TRUE(space.is_valid(first.trials()[at].candidate));
      EXPECT_EQ(first.trials()[at].candidate, second.trials()[at].candidate);
    }
  }
}

TEST(Search, StartsEveryVariantAndThenFavoursTheFast) {
  Template tmpl = builtin("elementwise_1d");
  tmpl.variants.resize(1);
  for (const char* name : {"twin", "absent"}) {
    tmpl.variants.push_back(tmpl.variants.front());
    tmpl.variants.back().name = name;
  }
  tmpl.variants.back().requirements = {
      {"needs magic", [](const kernels::Setting&) { return false; }}};
  Task task = vector_task(1);
  task.tmpl = &tmpl;
  Search search(task, gpu, 0);
  suggest_starts(search, task, gpu, {});
  explore(search, {"twin", numbered(0).parameters}, 40);
  std::map<std::string, int> tried;
  for (const Trial& trial : search.trials()) ++tried[trial.candidate.variant];
  EXPECT_GT(tried["strided"], 0);
  EXPECT_GT(tried["twin"], 8 * tried["strided"]);
  EXPECT_EQ(tried["absent"], 0);
}

TEST(Search, StartsFromValidSuggestions) {
  const Task task = vector_task(3);
  Search search(task, gpu, 0);
  Candidate too_large = numbered(0);
  too_large.parameters["group_n"] = 2 * gpu.max_group_size;
  search.suggest(too_large, task.shapes[0]);
  search.suggest(numbered(4), task.shapes[2]);
  const Proposal proposal = search.propose().value();
  EXPECT_EQ(proposal.candidate, numbered(4));
  EXPECT_EQ(proposal.shapes.front(), 2U);
}

TEST(Search, ForgetsTheTimesOfARejectedCandidate) {
  Search search(vector_task(1), gpu, 0);
  search.record({numbered(0), {0}}, {20});
  search.record({numbered(1), {0}}, {1});
  search.reject(numbered(1), "wrong");
  EXPECT_EQ(search.best(0), 20);
  EXPECT_EQ(pick_finalists(search.trials(), 5), std::vector{numbered(0)});
}

/// Parameters P0, P1, ... from 1 to 10, of which the first `tied` pairs must be equal.
Template with_digits(int parameters, int tied) {
  Template tmpl = builtin("elementwise_1d");
  kernels::Variant variant;
  variant.name = "digits";
  const auto name = [](int at) { return "P" + std::to_string(at); };
  for (int at = 0; at < parameters; ++at)
    variant.parameters.push_back({{name(at), "", 1, 1, 10, {1, 2, 3, 4, 5, 6, 7, 8, 9, 10}}});
  for (int at = 0; at < tied; ++at) {
    variant.constraints.push_back({"a pair is equal", [=](const kernels::Setting& s) {
                                     return s[name(2 * at)] == s[name(2 * at + 1)];
                                   }});
  }
  variant.footprint = [](const kernels::Setting&) { return kernels::Footprint{}; };
  variant.schedule = [](const kernels::Setting&) { return kernels::Schedule{}; };
  tmpl.variants = {variant};
  return tmpl;
}

TEST(Search, GainsInAHugeSpaceOfWhichHardlyAnyIsValid) {
  const Template tmpl = with_digits(30, 12);  // One in 10^12 of 10^30.
  const Candidate optimum = kernels::complete(tmpl, {});
  Search search({&tmpl, float32, {vector_of(1024)}}, gpu, 0);
  explore(search, optimum, 160);
  ASSERT_EQ(search.trials().size(), 160U);
  for (const Trial& trial : search.trials()) EXPECT_TRUE(search.space().is_valid(trial.candidate));
  // A random candidate takes 50, give or take 5.
  EXPECT_LT(search.best(0), 30);
}

TEST(Search, TriesEachCandidateOfASmallSpaceOnceAndThenEnds) {
  const Template tmpl = with_digits(3, 1);
  Search search({&tmpl, float32, {vector_of(1024)}}, gpu, 0);
  int proposals = 0;
  for (; const auto proposal = search.propose(); ++proposals) {
    if (proposals % 3 == 0) search.reject(proposal->candidate, "wrong");
    if (proposals % 3 == 1) search.record(*proposal, {5});
  }
  EXPECT_EQ(proposals, 100);
  EXPECT_EQ(search.trials().size(), 100U);
}

TEST(Surrogate, LearnsWhichParameterMattersAndAvoidsWhatIsUnderWay) {
  const Template tmpl = with_digits(3, 0);
  const Space space({&tmpl, float32}, gpu);
  Random random(1);
  std::vector<Parameters> tried(40);
  std::vector<Surrogate::Example> examples;
  for (Parameters& each : tried) {
    each = space.sample("digits", random).parameters;
    examples.push_back({&each, 20.0 - static_cast<double>(std::abs(each["P1"] - 7))});
  }
  Surrogate surrogate(tmpl.variants[0].parameters);
  for (int fit = 0; fit < 50; ++fit) surrogate.fit(examples, {});
  const Parameters good{{"P0", 1}, {"P1", 7}, {"P2", 1}};
  const double gain = surrogate.expected_gain(good);
  for (const int64_t value : {1, 4, 10})
    EXPECT_GT(gain, 10 * surrogate.expected_gain({{"P0", 1}, {"P1", value}, {"P2", 1}})) << value;
  surrogate.fit(examples, std::array{&good});
  EXPECT_LT(surrogate.expected_gain(good), gain / 2);
}

TEST(Fitting, FinalistsServeEveryShapeBeforeNearMisses) {
  const std::vector<Trial> trials{
      {numbered(0), {10, 50}}, {numbered(1), {11, 55}}, {numbered(2), {90, 10}}};
  EXPECT_EQ(pick_finalists(trials, 2), (std::vector{numbered(0), numbered(2)}));
  EXPECT_EQ(pick_finalists(trials, 9).size(), 3U);
}

TEST(Fitting, NoiseNeverReplacesTheIncumbent) {
  EXPECT_EQ(fit_of({{100, 99}, {100, 101}}).entry.candidates, std::vector{numbered(0)});
  // Nor does a win on one shape carry a candidate to another.
  const Entry entry = fit_of({{100, 50}, {100, 99}}).entry;
  EXPECT_EQ(winner_of(entry, 0), numbered(1));
  EXPECT_EQ(winner_of(entry, 1), numbered(0));

  DeviceInfo cpu;
  cpu.is_cpu = true;
  EXPECT_EQ(winner_of(fit_of({{100, 97}}).entry, 0), numbered(1));
  EXPECT_EQ(winner_of(fit_of({{100, 97}}, cpu).entry, 0), numbered(0));
}

TEST(Fitting, KeepsTheSmallestCover) {
  const Entry entry = fit_of({{200, 100, 150, 101}, {200, 150, 100, 101}}).entry;
  EXPECT_EQ(entry.candidates, std::vector{numbered(3)});
  EXPECT_EQ(entry.runners_up.size(), 3U);
}

TEST(Fitting, ReplacesAFailedIncumbentAndDropsAShapeWithNoTimes) {
  const Entry entry = fit_of({{0, 0}, {0, 70}}).entry;
  ASSERT_EQ(entry.shapes.size(), 1U);
  EXPECT_EQ(entry.shapes[0].sizes["N"], 2048);
  EXPECT_EQ(winner_of(entry, 0), numbered(1));
  EXPECT_TRUE(fit_of({{0, 0}}).entry.shapes.empty());
}

TEST(Fitting, TheSelectorPredictsShapesItHasNotSeen) {
  const Fit fit = two_regimes();
  EXPECT_EQ(predicted(fit.entry, 3000), numbered(1));
  EXPECT_EQ(predicted(fit.entry, 700'000), numbered(2));
  EXPECT_GT(fit.share_of_best, 0.85);
  EXPECT_GT(fit.share_of_incumbent, 2);
}

TEST(Fitting, TheSelectorTellsABatchFromOneProductOfItsSizes) {
  Task task{&builtin("gemm_nn"), float32, {}, true};
  Finals finals;
  for (const int64_t slab : {8, 16})
    finals.candidates.push_back(make_candidate("gemm_nn", {"tiled", {{"slab", slab}}}));
  for (int64_t side = 64; side <= 2048; side *= 2) {
    for (const int64_t batch : {1, 64}) {
      task.shapes.push_back(product_of(side, side, 64, batch));
      const double time = 5 + task.shapes.back().volume() / 1e7;
      finals.microseconds.push_back(batch == 1 ? Times{time, 2 * time} : Times{2 * time, time});
      finals.incumbents.push_back(0);
    }
  }
  const Entry entry = fit_entry(task, gpu, finals).entry;
  const profile::CandidateSelector selector(
      builtin(entry.template_name), entry, {entry.candidates.begin(), entry.candidates.end()}, gpu);
  EXPECT_EQ(entry.candidates.at(selector.rank(product_of(384, 384, 64)).front()),
            finals.candidates[0]);
  EXPECT_EQ(entry.candidates.at(selector.rank(product_of(384, 384, 64, 48)).front()),
            finals.candidates[1]);
}

TEST(Fitting, GeneralizesOnlyOnEnoughEvidence) {
  Task task = vector_task(12);
  Fit fit = two_regimes();
  EXPECT_TRUE(should_generalize(task, fit, 0));
  EXPECT_TRUE(should_generalize(task, fit, 12));
  EXPECT_FALSE(should_generalize(task, fit, 13));
  EXPECT_FALSE(should_generalize(task, fit_of(std::vector<Times>(7, {20, 10})), 0));
  fit.share_of_incumbent = 0.9;
  EXPECT_FALSE(should_generalize(task, fit, 0));
  task.is_broad = false;
  EXPECT_FALSE(should_generalize(task, two_regimes(), 0));
}

TEST(Merging, APinLeavesOtherShapesTheirChoices) {
  const Entry old = covering();
  const Entry merged = merge_entries(elementwise, &old, tuned_on(5000, numbered(9)));
  EXPECT_TRUE(merged.covers);
  EXPECT_EQ(winner_of(merged, 12), numbered(9));
  for (size_t at = 0; at < 12; ++at) EXPECT_EQ(winner_of(merged, at), winner_of(old, at));
  for (const int64_t size : {2, 4996, 5001, 50'000, 1 << 28})
    EXPECT_EQ(predicted(merged, size), predicted(old, size)) << size;
}

TEST(Merging, APinOnAFittedShapeLeavesItsNeighboursTheirChoices) {
  Entry old = covering();
  old.selector = {"nearest"};
  const Entry merged = merge_entries(elementwise, &old, tuned_on(4096, numbered(9)));
  EXPECT_EQ(merged.candidates.at(merged.find_shape(vector_of(4096))->winner), numbered(9));
  EXPECT_EQ(predicted(merged, 4100), predicted(old, 4100));
}

TEST(Merging, APinInAnEntryWrittenByHandLeavesOtherShapesTheirChoices) {
  Entry old = covering();
  old.shapes.clear();
  EXPECT_EQ(predicted(merge_entries(elementwise, &old, tuned_on(5000, numbered(9))), 5004),
            predicted(old, 5004));
}

TEST(Merging, AShortTuningThatEndsLastDoesNotDisplaceALongOne) {
  const Entry longer = covering();
  Entry shorter = tuned_on(5000, numbered(9));
  shorter.shapes.push_back({longer.shapes[0].sizes, 0, {5}});
  shorter.covers = longer.covers;
  for (const Entry& merged :
       {merge_entries(elementwise, &longer, shorter), join_entries(elementwise, {longer, shorter}),
        join_entries(elementwise, {shorter, longer})}) {
    EXPECT_EQ(fitted_shapes(merged), 12U);
    EXPECT_EQ(winner_of(merged, 0), winner_of(longer, 0));
    EXPECT_EQ(winner_of(merged, 12), numbered(9));
  }
}

TEST(Merging, TheLaterOfTwoPinsWins) {
  const Entry joined = join_entries(
      elementwise, {tuned_on(1024, numbered(7)), covering(), tuned_on(1024, numbered(8))});
  EXPECT_EQ(joined.candidates.at(joined.find_shape(vector_of(1024))->winner), numbered(8));
  EXPECT_EQ(joined.candidates.size(), covering().candidates.size() + 1);
}

TEST(Merging, APinOfAnotherVariantDoesNotMakeAnEntryLookOld) {
  const Entry old = covering();
  const Entry merged = merge_entries(
      elementwise, &old, tuned_on(5000, make_candidate("elementwise_1d", {"contiguous", {}})));
  EXPECT_FALSE(vector_task(1).tmpl->has_changed_since(merged.kernels, merged.candidates));
}

TEST(Merging, RepeatedPinsDoNotPileUpCandidates) {
  Entry entry = covering();
  const size_t fitted = entry.candidates.size();
  for (const int number : {7, 8, 9})
    entry = merge_entries(elementwise, &entry, tuned_on(5000, numbered(number)));
  EXPECT_EQ(entry.candidates.size(), fitted + 1);
  EXPECT_EQ(winner_of(entry, 12), numbered(9));
}

TEST(Merging, PinsAddUpAndDropWhatTheyNoLongerUse) {
  Entry entry = merge_entries(elementwise, nullptr, tuned_on(100, numbered(1)));
  entry = merge_entries(elementwise, &entry, tuned_on(200, numbered(2)));
  entry = merge_entries(elementwise, &entry, tuned_on(100, numbered(3)));
  EXPECT_FALSE(entry.covers);
  EXPECT_EQ(entry.candidates.size(), 2U);
  EXPECT_EQ(winner_of(entry, 0), numbered(3));
  EXPECT_EQ(winner_of(entry, 1), numbered(2));
}

TEST(Merging, PinsFromOlderKernelsAreKnownAsSuchUntilTheyAreRetuned) {
  Entry old = merge_entries(elementwise, nullptr, tuned_on(100, numbered(1)));
  old.kernels = "older";
  EXPECT_EQ(merge_entries(elementwise, &old, tuned_on(200, numbered(2))).kernels, "older");
  EXPECT_NE(merge_entries(elementwise, &old, tuned_on(100, numbered(2))).kernels, "older");
}

TEST(Merging, ABroadTuningKeepsEarlierPins) {
  const Entry old = merge_entries(elementwise, nullptr, tuned_on(5000, numbered(9)));
  const Entry merged = merge_entries(elementwise, &old, covering());
  EXPECT_TRUE(merged.covers);
  EXPECT_EQ(winner_of(merged, 12), numbered(9));
  EXPECT_EQ(predicted(merged, 5004), numbered(1));
}

}  // namespace
}  // namespace tilewright::tuner
