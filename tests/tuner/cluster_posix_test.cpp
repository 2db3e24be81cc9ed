// Many ranks: the order of their work, on made-up groups; `tune` under mpirun; and `tune merge`.
#include <map>
#include <set>

#include <fmt/core.h>

#include "profile/reader.hpp"
#include "support/random.hpp"
#include "tests/declared/samples.hpp"
#include "tests/support/profiles.hpp"
#include "tests/tuner/process.hpp"
#include "tests/tuner/templates.hpp"
#include "tuner/workers/pool.hpp"

namespace tilewright::tuner {
namespace {

using test::contains;

/// What the groups on one device are doing, and the most of it that was ever seen at once.
struct Watch {
  int timing = 0;
  int building = 0;
  int most_timing = 0;
  bool built_while_timing = false;
};

/// Answers in random order. It knows which programs it has built.
class FakeGroup : public WorkerGroup {
 public:
  FakeGroup(Watch& watch, int& timings) : watch_(watch), timings_(timings) {}

  void send(size_t slot, const Request& request) override {
    EXPECT_TRUE(busy_.emplace(slot, request).second);
    ++(slot == 0 ? watch_.timing : watch_.building);
    watch_.most_timing = std::max(watch_.most_timing, watch_.timing);
    watch_.built_while_timing |= watch_.timing > 0 && watch_.building > 0;
    EXPECT_EQ(built_.contains(program_of(request)), slot == 0);
  }

  void cancel(size_t slot) override { busy_.erase(slot); }

  std::optional<Answer> receive(int) override {
    if (busy_.empty() || random_() % 3 != 0) return std::nullopt;
    const auto done =
        busy_.extract(std::next(busy_.begin(), static_cast<int>(random_() % busy_.size())));
    --(done.key() == 0 ? watch_.timing : watch_.building);
    if (done.mapped().candidates.front().parameters.at("fill") == 13)
      return Answer{done.key(), {"unlucky"}};
    built_.insert(program_of(done.mapped()));
    if (done.key() > 0) return Answer{done.key(), {}};
    ++timings_;
    return Answer{0, {.microseconds = {5}}};
  }

 private:
  static std::string program_of(const Request& request) {
    return program_key(*request.task().tmpl, request.candidates.front());
  }

  Watch& watch_;
  int& timings_;
  std::map<size_t, Request> busy_;
  std::set<std::string> built_;
  Random random_{1};
};

class WorkerPools : public testing::Test {
 protected:
  /// Three ranks, of which the first two share a device, time 30 programs in two ways each.
  void work(bool takes_turns) {
    std::vector<RankWorkers> ranks;
    for (const char* device : {"shared", "shared", "own"})
      ranks.push_back(
          {std::make_unique<FakeGroup>(watches[device], timings[ranks.size()]), device, 2});
    WorkerPool pool(std::move(ranks), takes_turns);
    const Task task{&builtin("reduce_1d")};
    for (int64_t next = 0; next < 60 || !pool.is_idle();) {
      for (; next < 60 && pool.has_room(Need::builder); ++next) {
        const Candidate candidate = make_candidate(
            "reduce_1d", {"strided", {{"group_n", 1 + next / 2}, {"fill", next + 1}}});
        pool.submit(request_for(task, Action::screen, {candidate}, {vector_of(64)}), Need::builder);
      }
      if (const std::optional<Finished> finished = pool.advance())
        failures.push_back(finished->reply.failure);
    }
    EXPECT_EQ(failures.size(), 60U);
    EXPECT_EQ(std::count(failures.begin(), failures.end(), "unlucky"), 1)
        << "its twin is not to blame";
    for (size_t rank = 0; rank < 3; ++rank) EXPECT_GT(timings[rank], 5) << rank;
    EXPECT_EQ(watches["shared"].most_timing, 1);
  }

  std::map<std::string, Watch> watches;
  std::map<size_t, int> timings;
  Texts failures;
};

TEST_F(WorkerPools, ThatShareAGpuTakeTurnsTimingWhileTheyCompile) {
  work(false);
  EXPECT_TRUE(watches["shared"].built_while_timing);
}

TEST_F(WorkerPools, ThatShareACpuCompileNothingWhileOneTimes) {
  work(true);
  EXPECT_FALSE(watches["shared"].built_while_timing);
}

/// The launcher's path is empty in a build without MPI.
class Ranks : public Tune {
 protected:
  void SetUp() override {
    if (std::string_view(TILEWRIGHT_MPI_LAUNCHER).empty()) GTEST_SKIP() << "built without MPI";
  }

  /// Rank 1 has `variable` in its environment, and `extra` on its command line.
  CapturedProcess& launch(const std::string& variable, const std::string& extra = "--seed=0") {
    Texts flags = subject;
    flags.insert(flags.end(), {"--output", file, "--format=json"});
    Texts launcher{"/usr/bin/env",
                   "OMPI_ALLOW_RUN_AS_ROOT=1",
                   "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1",
                   "OMPI_MCA_rmaps_base_oversubscribe=1",
                   "OMPI_MCA_pml=ob1",
                   "OMPI_MCA_btl=self,vader",
                   TILEWRIGHT_MPI_LAUNCHER,
                   "-n",
                   "1",
                   tune_program()};
    launcher.insert(launcher.end(), flags.begin(), flags.end());
    launcher.insert(launcher.end(), {":", "-n", "1", "/usr/bin/env", variable});
    Texts arguments = flags;
    arguments.push_back(extra);
    return start(arguments, launcher);
  }

  std::string file = folder.path("p.json");
  Texts subject{"--elementwise_1d", "--shape=40000", "--budget=7s"};
};

TEST_F(Ranks, GetAUsersTemplateFromRankZero) {
  folder.write("blur.cl", test::blur_source);
  const std::string path = folder.write("blur.json", test::blur_declaration().dump());
  subject = {"--template", std::filesystem::relative(path), "--shape=19x37", "--budget=5m"};
  // From rank 1's folder, that path leads nowhere.
  const std::string elsewhere =
      scratch.write(std::filesystem::current_path().relative_path() / "x", "");
  const std::string move = "--chdir=" + std::filesystem::path(elsewhere).parent_path().string();
  CapturedProcess& process = launch(move);
  ASSERT_EQ(process.finish(), 0) << errors();
  EXPECT_TRUE(contains(errors(), {"on 2 ranks", "5 tried, 0 rejected"}));

  folder.write("blur.json", "{}");
  EXPECT_EQ(launch(move).finish(), 1);
  EXPECT_TRUE(contains(errors(), {"blur.json", "\"format\" is missing"}));
}

TEST_F(Ranks, ShareOneSearchAndWriteOneProfile) {
  CapturedProcess& process = launch("TILEWRIGHT_LOG=1");
  ASSERT_EQ(process.finish(), 0) << errors();
  EXPECT_TRUE(contains(errors(), {"on 2 ranks and 1 device", "tilewright: launch elementwise_1d"}));
  EXPECT_GT(profile::Json::parse(process.output()).at("entries").at(0).at("tried"), 1);
  EXPECT_EQ(profile::read_profile(file).entries.size(), 1U);
  EXPECT_EQ(workers(), 0U);
}

TEST_F(Ranks, ThatDifferAreRefusedByName) {
  if (test::device_info().identity.vendor == "pocl") {
    const int64_t units = test::device_info().compute_units + 1;
    EXPECT_EQ(launch(fmt::format("POCL_MAX_PTHREAD_COUNT={}", units)).finish(), 1);
    EXPECT_TRUE(
        contains(errors(), {"devices differ", "rank 1",
                            fmt::format("{} ({} compute", test::device_info().name, units)}));
  }
  EXPECT_EQ(launch("TILEWRIGHT_DEVICE=abacus").finish(), 1);
  EXPECT_TRUE(contains(errors(), {"rank 1", "no OpenCL device matches 'abacus'"}));
  EXPECT_EQ(launch("TILEWRIGHT_LOG=0", "--seed=1").finish(), 1);
  EXPECT_TRUE(contains(errors(), {"rank 1", "something other"}));
  EXPECT_FALSE(std::filesystem::exists(file));
}

TEST_F(Tune, MergesProfilesOfOneDevice) {
  const core::DeviceIdentity abacus{"acme", "mark-1", "abacus"};
  const auto write = [&](const char* name, const core::DeviceIdentity& device,
                         const std::string& entry) {
    return folder.write(name, test::profile_text(device, entry));
  };
  const std::string covering = test::entry_text("reduce_1d", "contiguous", R"("fill": 3)");
  const std::string pins =
      R"({"template": "reduce_1d", "dtype": "float32", "candidates": [{"variant": "strided"}],
                              "shapes": [{"sizes": {"N": 77}, "winner": 0}]})";
  const std::string output =
      write("all.json", abacus, test::entry_text("elementwise_1d", "contiguous", ""));
  const std::string first = write("a.json", abacus, pins);
  EXPECT_EQ(json_of({"merge", first, write("b.json", abacus, covering), "--output", output})
                .at("entries"),
            1);

  const profile::Profile merged = profile::read_profile(output);
  ASSERT_EQ(merged.entries.size(), 2U);
  const profile::Entry& entry = merged.entries[1];
  EXPECT_TRUE(entry.covers);
  EXPECT_EQ(entry.candidates.at(0).parameters.at("fill"), 3);
  EXPECT_EQ(entry.candidates.at(entry.shapes.at(0).winner).variant, "strided");

  const std::string before = test::read_text(output);
  const std::string foreign = write("c.json", {"acme", "mark-2", "slide-rule"}, pins);
  EXPECT_TRUE(
      fails(1, {"merge", first, foreign, "--output", output}, {"abacus", "slide-rule", foreign}));
  EXPECT_TRUE(fails(1, {"merge", foreign, "--output", output}, {"abacus", "slide-rule"}));
  EXPECT_TRUE(
      fails(1, {"merge", first, folder.write("d.json", "{"), "--output", output}, {"d.json"}));
  EXPECT_EQ(test::read_text(output), before);
}

}  // namespace
}  // namespace tilewright::tuner
