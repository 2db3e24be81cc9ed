// What the tuner makes of its measurements.
#include <tilewright/creation.hpp>
#include <tilewright/elementwise.hpp>

#include "tests/support/support.hpp"
#include "tuner/measure/gpu_clock.hpp"
#include "tuner/measure/rounds.hpp"
#include "tuner/workers/protocol.hpp"

namespace tilewright::tuner {
namespace {

using Times = std::vector<double>;

/// The incumbent, a challenger, and a third that is too slow to contend.
Rounds rounds_of(const Times& incumbent, const Times& challenger, double processor_time = 0) {
  Rounds rounds({incumbent[0], challenger[0], 1000});
  EXPECT_FALSE(rounds.contends(2));
  for (size_t round = 1; round < incumbent.size(); ++round) {
    rounds.add(0, incumbent[round], processor_time);
    rounds.add(1, challenger[round]);
  }
  return rounds;
}

TEST(Rounds, ThatAgreeGiveTheirMedians) {
  const Rounds rounds = rounds_of({99, 100, 101, 102, 900, 100}, {40, 50, 51, 52, 50, 53}, 190);
  EXPECT_FALSE(rounds.is_disturbed());
  EXPECT_EQ(rounds.times(), (Times{101, 51, 1000}));
}

TEST(Rounds, ShowNoGainThatOnlySomeOfThemHave) {
  const Rounds rounds = rounds_of({100, 100, 100, 100, 100, 100}, {80, 80, 80, 80, 110, 110});
  EXPECT_FALSE(rounds.is_disturbed());
  EXPECT_EQ(rounds.times(), (Times{100, 100, 1000}));
}

TEST(Rounds, CountAGainFromADisturbedIncumbentsBest) {
  const Rounds rounds = rounds_of({1500, 1800, 1200, 100, 1600, 1700}, {80, 80, 80, 80, 80, 80});
  EXPECT_TRUE(rounds.is_disturbed());
  EXPECT_EQ(rounds.times(), (Times{100, 80, 1000}));
}

TEST(Rounds, SeeThatAnIncumbentWasAlwaysWaitingForACore) {
  const Rounds rounds = rounds_of({1500, 1500, 1500, 1500}, {80, 80, 80, 80}, 120);
  EXPECT_TRUE(rounds.is_disturbed());
  EXPECT_EQ(rounds.times(), (Times{120, 80, 1000}));
}

TEST(Rounds, GiveTheBestChallengerAnotherChance) {
  EXPECT_EQ(rounds_of({100, 100, 100, 100}, {500, 20, 20, 20}).times(), (Times{100, 20, 1000}));
}

TEST(Rounds, LetNothingWinThatWasTimedOnce) {
  Rounds rounds({100, 50, 60});
  for (const double time : {300, 900, 400}) {
    rounds.add(0, 100);
    rounds.add(1, time);
  }
  EXPECT_GT(rounds.times()[2], 104);
}

TEST(Replies, KeepTheirCaveatsAndNeedNone) {
  const Reply reply = decode_reply(encode(Reply{.was_disturbed = true, .lacks_timer = true}));
  EXPECT_TRUE(reply.was_disturbed && reply.lacks_timer);
  const Reply plain = decode_reply(R"({"failure": "", "fault": "runtime", "microseconds": [2]})");
  EXPECT_EQ(plain.microseconds, Times{2});
  EXPECT_FALSE(plain.was_disturbed || plain.lacks_timer);
}

TEST(GpuClock, ChargesACallForOneEventAndLeavesItsDataAlone) {
  const Context context(default_device(), {.profiling = true});
  GpuClock clock(context);
  const Array x = zeros({1 << 16}, float32, context);
  const Statement increment = assign(x, x + 1);
  clock.evict_for(1 << 20);
  const Event first = enqueue(increment).events.at(0), second = enqueue(increment).events.at(0);
  EXPECT_EQ(x.to_vector<float>(), std::vector<float>(x.size(), 2));

  EXPECT_EQ(clock.works(), first.elapsed_time() > 1);
  if (!context.device().is_gpu()) {
    EXPECT_EQ(cpu_events_tell_time(context), clock.works());
  }
  const double alone = clock.microseconds({first});
  EXPECT_EQ(alone, static_cast<double>(first.elapsed_time()) / 1e3);
  EXPECT_GE(clock.microseconds({first, second}), alone);
  EXPECT_LE(clock.microseconds({first, second}), alone + clock.microseconds({second}));
}

}  // namespace
}  // namespace tilewright::tuner
