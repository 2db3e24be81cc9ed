// The cores that `tune` runs on. The variables of mpirun are those of Open MPI 4.1 and 5.0.
#include <sched.h>

#include <future>

#include "driver/pocl_threads.hpp"
#include "support/host.hpp"
#include "tests/tuner/process.hpp"
#include "tuner/workers/cluster.hpp"

namespace tilewright::tuner {
namespace {

/// Calls it in a thread of its own that starts bound to one core.
template <class Call>
auto on_one_core(const Call& call) {
  const auto bound = [&] {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    EXPECT_EQ(sched_setaffinity(0, sizeof one, &one), 0);
    return call();
  };
  return std::async(std::launch::async, bound).get();
}

int cores_after_joining(const char* variable, const char* value) {
  const test::Variable size("OMPI_COMM_WORLD_SIZE", "1"), rank("OMPI_COMM_WORLD_RANK", "0");
  const test::Variable other(variable, value);
  return on_one_core([] {
    EXPECT_EQ(join_cluster(), nullptr);
    return support::share_of_cores(1);
  });
}

bool pins_pocl() {
  const test::Variable restored("POCL_AFFINITY", "");
  support::set_variable("POCL_AFFINITY", std::nullopt);
  driver::pin_pocl_threads();
  return support::find_variable("POCL_AFFINITY") == "1";
}

TEST(Binding, OfPoclsThreadsNeedsEveryCore) {
  if (!support::has_all_cores() || support::share_of_cores(1) == 1)
    GTEST_SKIP() << "this process has few cores";
  EXPECT_TRUE(pins_pocl());
  EXPECT_FALSE(on_one_core(pins_pocl));
}

TEST_F(Tune, RunsOnMoreOfPoclsThreadsThanThereAreCores) {
  const test::Variable threads("POCL_MAX_PTHREAD_COUNT",
                               std::to_string(support::share_of_cores(1) + 1));
  EXPECT_TRUE(test::contains(output_of({"--elementwise_1d", "--shape=40000", "--budget=3s"}),
                             {"elementwise_1d float32"}));
}

TEST(Binding, IsUndoneOnlyIfItIsKnownToBeMpirunsDefault) {
  if (support::share_of_cores(1) == 1) GTEST_SKIP() << "there is only one core";
  EXPECT_GT(cores_after_joining("OMPI_MCA_orte_bound_at_launch", "1"), 1);
  EXPECT_EQ(cores_after_joining("OMPI_MCA_hwloc_base_binding_policy", "core"), 1);
  EXPECT_EQ(cores_after_joining("OMPI_MCA_hwloc_base_cpu_list", "1"), 1);
  EXPECT_EQ(cores_after_joining("OMPI_MCA_rmaps_base_mapping_policy", "core:PE=1"), 1);
  testing::internal::CaptureStderr();
  EXPECT_EQ(cores_after_joining("PRTE_LAUNCHED", "1"), 1);
  EXPECT_TRUE(test::contains(testing::internal::GetCapturedStderr(), {"--bind-to none"}));
}

}  // namespace
}  // namespace tilewright::tuner
