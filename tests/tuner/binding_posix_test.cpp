// The cores that `tune` keeps under mpirun. The variables are those of Open MPI 4.1 and 5.0.
#include <sched.h>

#include <future>

#include "support/host.hpp"
#include "tests/support/support.hpp"
#include "tuner/workers/cluster.hpp"

namespace tilewright::tuner {
namespace {

/// In a thread of its own that starts bound to one core.
int cores_after_joining(const char* variable, const char* value) {
  const test::Variable size("OMPI_COMM_WORLD_SIZE", "1"), rank("OMPI_COMM_WORLD_RANK", "0");
  const test::Variable other(variable, value);
  const auto join = [] {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    EXPECT_EQ(sched_setaffinity(0, sizeof one, &one), 0);
    EXPECT_EQ(join_cluster(), nullptr);
    return support::share_of_cores(1);
  };
  return std::async(std::launch::async, join).get();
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
