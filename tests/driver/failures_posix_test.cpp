// What the library does when the driver refuses to build, to launch or to allocate.
#include "driver/opencl.hpp"
#include "tests/support/driver_mock.hpp"
#include "tests/support/support.hpp"
#include "tests/templates/trial.hpp"

namespace tilewright::test {
namespace {

constexpr int always = 1000;

class Failures : public testing::Test {
 protected:
  /// Fails the next `times` calls of `function`, and counts them in `failures_`.
  DriverMock failing(std::string_view function, cl_int status, int times) {
    failures_ = 0;
    return DriverMock([=, this](std::string_view called) {
      if (called != function || failures_ == times) return CL_SUCCESS;
      ++failures_;
      return status;
    });
  }

  void fill_pool() const { empty({1 << 16}, float32, context_); }
  int64_t pooled() const { return context_.statistics().bytes_pooled; }
  static Candidate choice_for(const Array& value) { return explain(value).at(0).candidate; }

  const Context context_ = new_context();
  const Array x_ = counting({3}, context_);
  int failures_ = 0;
};

TEST_F(Failures, AProgramThatDoesNotBuildGivesWayAndIsNotTriedAgain) {
  const Candidate first = choice_for(x_ + 1);
  {
    const DriverMock mock = failing("clBuildProgram", CL_BUILD_PROGRAM_FAILURE, 1);
    EXPECT_EQ(download(enqueue(x_ + 1).result), (Values{1, 2, 3}));
  }
  EXPECT_EQ(failures_, 1);
  const Array longer = counting({100000}, context_) + 1;
  EXPECT_NE(choice_for(longer), first);
  EXPECT_EQ(download(enqueue(longer).result).back(), 100000);
  EXPECT_EQ(context_.statistics().compiles, 1);
  context_.clear_caches();
  EXPECT_EQ(choice_for(x_ + 1), first);
}

TEST_F(Failures, TheReferenceRunsWhereNoVariantBuilds) {
  for (const kernels::Template* tmpl : kernels::builtin_templates().all()) {
    SCOPED_TRACE(tmpl->name);
    Sizes sizes;
    for (const std::string& name : tmpl->size_names()) sizes.set(name, 5);
    const Form form{tmpl->name};
    Random random(1);
    const auto run_with_failures = [&](int times) {
      const Context context = new_context();
      const Ingredients given{context, form, sizes, random};
      Case posed = Cases(*tmpl).pose(given);
      const DriverMock mock = failing("clBuildProgram", CL_BUILD_PROGRAM_FAILURE, times);
      return run_trial(given, std::move(posed));
    };
    // The first run counts the programs. In the second, only the last of them builds.
    EXPECT_ERROR(DeviceError, run_with_failures(always), tmpl->name, "does not compile");
    const Trial trial = run_with_failures(failures_ - 1);
    EXPECT_TRUE(trial.verdict);
    EXPECT_EQ(trial.steps.at(0).candidate.variant, tmpl->reference.name);
  }
}

TEST_F(Failures, WhenNothingBuildsTheTargetIsLeftAsItWas) {
  {
    const DriverMock mock = failing("clBuildProgram", CL_BUILD_PROGRAM_FAILURE, always);
    EXPECT_ERROR(DeviceError, x_ += 1, "elementwise_1d", "does not compile");
  }
  EXPECT_GT(failures_, 1);
  x_ += 1;
  EXPECT_EQ(download(x_), (Values{1, 2, 3}));
}

TEST_F(Failures, ALaunchThatIsTooLargeLeavesOtherSizesTheirChoice) {
  const Array large = upload(Values(1 << 17, 0), {}, float32, context_);
  const Candidate first = choice_for(x_ + 1);
  ASSERT_EQ(choice_for(large + 1), first);
  const DriverMock mock = failing("clEnqueueNDRangeKernel", CL_INVALID_GLOBAL_WORK_SIZE, 1);
  EXPECT_TRUE(download(enqueue(large + 1).result) == Values(1 << 17, 1));
  EXPECT_NE(choice_for(large + 1), first);
  EXPECT_EQ(choice_for(x_ + 1), first);
}

TEST_F(Failures, AnUpdateThatHasBegunIsNotMadeTwice) {
  core::DeviceInfo info = device_info();
  info.compute_units = 2;
  info.groups_share_results = false;
  const Context context = new_context(info);
  // Two whole tiles, and one that is split and so needs a second kernel.
  const Parameters tiles{{"group_m", 2}, {"group_n", 2}, {"item_m", 2},    {"item_n", 4},
                         {"slab", 4},    {"fill", 1},    {"split_tail", 1}};
  context.queue().set_override("gemm_nn", float32, {"tiled", tiles});
  const Array a = upload(Values(12 * 200, 1), {12, 200}, float32, context);
  const Array b = upload(Values(200 * 8, 1), {200, 8}, float32, context);
  Array c = upload(Values(12 * 8, 0), {12, 8}, float32, context);
  empty({1 << 16}, float32, context);  // With something in the pool, a full device is asked again.
  int launches = 0;
  const DriverMock mock([&](std::string_view called) {
    return called == "clEnqueueNDRangeKernel" && ++launches == 2 ? CL_MEM_OBJECT_ALLOCATION_FAILURE
                                                                 : CL_SUCCESS;
  });
  EXPECT_ERROR(Error, c += dot(a, b), "gemm_nn", "partly updated");
  EXPECT_EQ(download(c).front(), 200);
}

TEST_F(Failures, AFullDeviceEmptiesThePoolAndIsAskedAgain) {
  for (const char* function :
       {"clCreateBuffer", "clEnqueueWriteBuffer", "clEnqueueNDRangeKernel"}) {
    context_.release_memory();
    fill_pool();
    const DriverMock mock = failing(function, CL_MEM_OBJECT_ALLOCATION_FAILURE, 1);
    const Array y = counting({3}, context_);
    y += 1;
    EXPECT_EQ(failures_, 1) << function;
    EXPECT_EQ(pooled(), 0) << function;
    EXPECT_EQ(download(y), (Values{1, 2, 3})) << function;
  }
}

// Each failed attempt puts its workspace in the pool, which must not count as room to try again.
TEST_F(Failures, ADeviceThatStaysFullIsAnErrorAndLosesNothing) {
  context_.queue().set_override("reduce_1d", float32, {"contiguous", {{"groups_n", 4}}});
  const Array total = sum(upload(Values(1000, 1), {}, float32, context_));
  ASSERT_GT(explain(total).at(0).workspace_bytes, 0);
  for (const char* function : {"clCreateBuffer", "clEnqueueNDRangeKernel"}) {
    fill_pool();
    const DriverMock mock = failing(function, CL_MEM_OBJECT_ALLOCATION_FAILURE, always);
    EXPECT_ERROR(MemoryError, evaluate(total), "CL_MEM_OBJECT_ALLOCATION_FAILURE");
    EXPECT_EQ(failures_, 2) << function;
  }
  EXPECT_EQ(total.item<int>(), 1000);
}

TEST_F(Failures, AnEventIsSubmittedBeforeAnotherQueueWaitsForIt) {
  const Queue other = context_.add_queue();
  const cl::CommandQueue own(context_.queue().native(), true);
  cl::Event marker;
  own.enqueueMarkerWithWaitList(nullptr, &marker);
  const auto is_queued = [&] {
    return marker.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>() == CL_QUEUED;
  };
  if (!is_queued()) GTEST_SKIP() << "the driver submits commands at once";
  enqueue(assign(empty({0}, float32, context_), 0),
          {.queue = other, .wait_for = {Event(marker())}});
  // A driver's own thread may set the status.
  EXPECT_TRUE(eventually([&] { return !is_queued(); }));
}

}  // namespace
}  // namespace tilewright::test
