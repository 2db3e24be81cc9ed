// Candidates and workers that go wrong. This program is its own worker, with faults planted in it.
#include <thread>

#include <fmt/core.h>

#include "profile/reader.hpp"
#include "profile/writer.hpp"
#include "tests/support/support.hpp"
#include "tests/tuner/templates.hpp"
#include "tuner/cli/commands.hpp"
#include "tuner/measure/runner.hpp"

namespace tilewright::tuner {
namespace {

namespace fs = std::filesystem;
using test::contains;

/// Values of `fill` that no search tries.
enum Plant : int64_t { crashes = 101, hangs, takes_no_time, writes_half, writes_outside, healthy };

int64_t plant_in(const Candidate& candidate) { return candidate.parameters.at("fill"); }

class FaultyRunner : public Runner {
 public:
  using Runner::Runner;

 protected:
  std::vector<Event> launch(const Candidate& candidate, const Statement& statement) override {
    const Array& target = statement.target();
    if (target.dtype() == int32) throw Error("no integers today");
    const int64_t plant = plant_in(candidate);
    if (plant == crashes) test::crash();
    if (plant == hangs) std::this_thread::sleep_for(std::chrono::hours(1));
    if (plant == writes_half) {
      const Array rest = target[Slice{target.size() / 2, target.size()}];
      const std::vector<float> before = rest.to_vector<float>();
      std::vector<Event> events = Runner::launch(candidate, statement);
      rest.write(before.data());
      return events;
    }
    if (plant == writes_outside) {
      const float stray = 1;
      adopt(target.native(), {1}, float32, target.context(), std::nullopt,
            target.offset() + target.size())
          .write(&stray);
    }
    return Runner::launch(candidate, statement);
  }

  double time(const Candidate& candidate, const Statement& statement, int64_t calls) override {
    return plant_in(candidate) == takes_no_time ? 0 : Runner::time(candidate, statement, calls);
  }
};

int run_worker(const std::string& kind, const std::string& device) {
  if (kind == "exits") return 7;
  return serve([&] {
    if (kind == "refused") throw Error("the device is taken");
    return std::make_unique<FaultyRunner>(find_device(device));
  });
}

/// A program to record. It may kill itself at its end, or take a longer part of `x` each time.
int run_doubling(int64_t size, int64_t calls, std::string_view end) {
  const Array x = test::upload(test::Values(size));
  for (int64_t call = 0; call < calls; ++call)
    evaluate((end == "grow" ? x[Slice{0, 2 + call}] : x) * 2);
  if (end == "kill") test::crash();
  return 0;
}

class Workers : public testing::Test {
 protected:
  static WorkerCommand worker(const std::string& kind) {
    return {{support::own_program().string(), "worker", kind}};
  }

  Options options_for(std::vector<std::string> arguments) const {
    arguments.insert(arguments.end(),
                     {"--elementwise_1d", "--jobs=2", "--format=json", "--output", file});
    return parse_options(arguments);
  }

  /// Makes each plant the incumbent of a shape, so that it is sure to be tried.
  void plant(const std::vector<Plant>& plants) const {
    profile::Entry entry{"elementwise_1d"};
    for (const Plant each : plants) {
      entry.shapes.push_back({vector_of(16 * each), entry.candidates.size()});
      entry.candidates.push_back(
          make_candidate("elementwise_1d", {"contiguous", {{"fill", each}}}));
    }
    profile::update_entries(file, test::device_info(),
                            [&](const profile::Profile&) { return std::vector{entry}; });
  }

  static profile::Json report_of(const std::function<void()>& call) {
    testing::internal::CaptureStdout();
    EXPECT_NO_THROW(call());
    return profile::Json::parse(testing::internal::GetCapturedStdout());
  }

  test::Folder folder;
  std::string file = folder.path("profile.json");
};

TEST_F(Workers, FaultyCandidatesAreRecordedAndSkipped) {
  const std::vector plants{crashes, hangs, takes_no_time, writes_half, writes_outside, healthy};
  plant(plants);
  std::vector<std::string> arguments{"--budget=1s"};
  for (const Plant each : plants) arguments.push_back(fmt::format("--shape={}", 16 * each));
  WorkerCommand command = worker("faulty");
  command.grace_seconds = 15;  // A healthy candidate must compile in this time on a busy machine.
  const profile::Json report =
      report_of([&] { EXPECT_EQ(tune(options_for(arguments), command), 0); });

  std::map<int64_t, std::string> reasons;
  for (const profile::Json& each : report.at("entries").at(0).at("rejected"))
    reasons[each.at("candidate").at("parameters").at("fill").get<int64_t>()] = each.at("reason");
  EXPECT_TRUE(contains(reasons[crashes], {"crashed"}));
  EXPECT_TRUE(contains(reasons[hangs], {"hung"}));
  EXPECT_TRUE(contains(reasons[takes_no_time], {"timed at zero"}));
  EXPECT_TRUE(contains(reasons[writes_half], {"wrong result"}));
  EXPECT_TRUE(contains(reasons[writes_outside], {"wrote outside"}));
  EXPECT_EQ(reasons[healthy], "");

  const profile::Entry entry = profile::read_profile(file).entries.at(0);
  EXPECT_EQ(entry.shapes.size(), plants.size());
  for (const auto& candidates : {entry.candidates, entry.runners_up}) {
    for (const Candidate& each : candidates)
      EXPECT_FALSE(plant_in(each) >= crashes && plant_in(each) < healthy) << to_string(each);
  }
}

TEST_F(Workers, CheckNamesAWrongCandidate) {
  plant({writes_half, healthy});
  const profile::Json report = report_of([&] {
    EXPECT_EQ(check_profile(parse_options({"check", file, "--format=json", "--jobs=1"}),
                            worker("faulty")),
              1);
  });
  ASSERT_EQ(report.at("faults").size(), 1U);
  EXPECT_TRUE(contains(report.at("faults").at(0), {"fill=104", "wrong result"}));
}

TEST_F(Workers, AnEntryThatFailsDoesNotLoseThoseBeforeIt) {
  const Options options = options_for({"--shape=4096", "--dtype=float32,int32", "--budget=9s"});
  try {
    tune(options, worker("faulty"));  // A slow machine never gets to the second entry.
  } catch (const Error& error) {
    EXPECT_TRUE(
        contains(error.what(), {"no candidate of elementwise_1d int32", "no integers", file}));
  }
  const profile::Profile written = profile::read_profile(file);
  ASSERT_EQ(written.entries.size(), 1U);
  EXPECT_EQ(written.entries[0].dtype, float32);
}

TEST_F(Workers, OneThatCannotStartEndsTheTuningWithItsCause) {
  const test::Variable scratch("TMPDIR", folder.path());
  const Options options = options_for({"--shape=4096", "--budget=1h"});
  EXPECT_ERROR(Error, tune(options, worker("refused")), "cannot start", "the device is taken");
  EXPECT_ERROR(Error, tune(options, worker("exits")), "cannot start", "exited with code 7");
  EXPECT_ERROR(Error, tune(options, {{folder.path("absent")}}), "cannot start", "absent");
  EXPECT_TRUE(fs::is_empty(folder.path()));
}

}  // namespace
}  // namespace tilewright::tuner

int main(int argc, char** argv) {
  // worker KIND --device INDEX
  if (argc == 5 && std::string_view(argv[1]) == "worker")
    return tilewright::tuner::run_worker(argv[2], argv[4]);
  // doubling SIZE CALLS exit|kill|grow
  if (argc == 5 && std::string_view(argv[1]) == "doubling")
    return tilewright::tuner::run_doubling(std::stoll(argv[2]), std::stoll(argv[3]), argv[4]);

  testing::InitGoogleTest(&argc, argv);
  const tilewright::test::Folder home;
  tilewright::test::isolate_in(home);
  return RUN_ALL_TESTS();
}
