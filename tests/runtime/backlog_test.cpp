// How far the host may run ahead of the device.
#include "driver/backlog.hpp"

#include <future>

#include "driver/opencl.hpp"
#include "runtime/duration.hpp"
#include "tests/support/graphs.hpp"

namespace tilewright::test {
namespace {

/// How many launches of this length there are in the next whole stretch.
int launches_in_a_stretch(driver::Backlog& backlog, double seconds) {
  while (!backlog.add(seconds)) {
  }
  int launches = 1;
  while (!backlog.add(seconds)) ++launches;
  return launches;
}

TEST(Backlog, StretchesShrinkWhileKernelsAreSlowerThanExpected) {
  driver::Backlog backlog;
  EXPECT_EQ(launches_in_a_stretch(backlog, 0), 2048);
  EXPECT_EQ(launches_in_a_stretch(backlog, 60), 1);
  EXPECT_EQ(launches_in_a_stretch(backlog, 1.0 / 256), 64);
  backlog.note_wait(4);
  EXPECT_EQ(launches_in_a_stretch(backlog, 1.0 / 256), 4);
  backlog.note_wait(0.25);
  EXPECT_EQ(launches_in_a_stretch(backlog, 1.0 / 256), 4);
  for (int quick = 0; quick < 10; ++quick) backlog.note_wait(0);
  EXPECT_EQ(launches_in_a_stretch(backlog, 1.0 / 256), 64);
}

TEST(Backlog, HundredsOfLargeProductsFitOneStretchOnAFastGpu) {
  core::DeviceInfo hopper;
  hopper.compute_units = 132;
  hopper.has_ptx = true;
  const auto seconds = [&](DType dtype) {
    const planner::Step step =
        plan_of(product(data({4096, 4096}, dtype), data({4096, 4096}, dtype))).at(0);
    return runtime::expected_seconds(template_of(step), step, hopper);
  };
  driver::Backlog backlog;
  EXPECT_GT(launches_in_a_stretch(backlog, seconds(bfloat16)), 1000);
  EXPECT_LT(launches_in_a_stretch(backlog, seconds(float32)), 200);
}

/// A statement of which about 50 make a stretch.
class LongKernels : public testing::Test {
 protected:
  static core::DeviceInfo one_slow_unit() {
    core::DeviceInfo info = device_info();
    info.compute_units = 1;
    info.has_ptx = false;
    return info;
  }

  /// Holds if `count` statements can be launched while `gate` is shut, and then all run.
  void launch_behind(const cl::UserEvent& gate, const EnqueueOptions& first) const {
    auto calls = std::async(std::launch::async, [&] {
      enqueue(step_, first);
      for (int done = 1; done < count; ++done) enqueue(step_);
    });
    EXPECT_EQ(calls.wait_for(std::chrono::seconds(120)), std::future_status::ready);
    clSetUserEventStatus(gate(), CL_COMPLETE);
    calls.get();
    EXPECT_EQ(total_.item<int>(), count);
  }

  static constexpr int count = 160;
  const Context context_ = new_context(one_slow_unit());
  const Array total_ = upload({0}, {}, float32, context_);
  const Array row_ = upload(Values(2048, 1), {}, float32, context_);
  const Statement step_ = assign(total_, total_ + max(broadcast_to(row_, {9000, 2048})));
};

TEST_F(LongKernels, TheHostWaitsBeforeManyAreQueued) {
  for (const bool are_chained : {false, true}) {
    std::vector<cl::Event> launched;
    EnqueueOptions options;
    for (int done = 0; done < count; ++done) {
      const std::vector<Event> events = enqueue(step_, options).events;
      if (are_chained) options.wait_for = events;
      launched.emplace_back(events.back().native(), true);
      if (done < 110) continue;
      ASSERT_EQ(launched[done - 110].getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>(), CL_COMPLETE);
    }
  }
  EXPECT_EQ(total_.item<int>(), 2 * count);
}

TEST_F(LongKernels, TheHostDoesNotWaitForAKernelThatIsHeldBack) {
  const cl::UserEvent gate(cl::Context(context_.native(), true));
  const Enqueued held = enqueue(counting({3}, context_) + 1,
                                {.queue = context_.add_queue(), .wait_for = {Event(gate())}});
  launch_behind(gate, {.wait_for = held.events});
}

TEST_F(LongKernels, TheHostDoesNotWaitForAnEventThatItWasGiven) {
  const cl::UserEvent gate(cl::Context(context_.native(), true));
  launch_behind(gate, {.wait_for = {Event(gate())}});
}

TEST_F(LongKernels, TheHostDoesNotWaitForTheCallersOwnBarrier) {
  const cl::UserEvent gate(cl::Context(context_.native(), true));
  const std::vector<cl::Event> gates{gate};
  cl::CommandQueue(context_.queue().native(), true).enqueueBarrierWithWaitList(&gates);
  launch_behind(gate, {});
}

}  // namespace
}  // namespace tilewright::test
