// A process that is forked, and one whose loader is told of no driver.
#include <sys/wait.h>
#include <unistd.h>

#include "tests/support/support.hpp"

namespace tilewright::test {
namespace {

TEST(Process, HavingNoDeviceIsAClearError) {
  if (is_child()) {
    EXPECT_TRUE(devices().empty());
    EXPECT_ERROR(DeviceError, zeros({3}), "no OpenCL device was found", "OCL_ICD_VENDORS");
    return;
  }
  const Folder empty;
  EXPECT_TRUE(Child(Child::Variables{{"OCL_ICD_VENDORS", empty.path()}, {"OCL_ICD_FILENAMES", ""}})
                  .passes());
}

TEST(Process, AForkedChildGetsAnErrorAndNoHang) {
  Array x = counting({3}, Context(default_device()));
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    const bool refused = throws<DeviceError>([&] { download(x); }, {"forked"}) &&
                         throws<DeviceError>([&] { x += 1; }, {"forked"}) &&
                         throws<DeviceError>([] { zeros({3}); }, {"forked"});
    x = Array();
    _exit(refused ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  EXPECT_EQ(download(x), (Values{0, 1, 2}));
}

}  // namespace
}  // namespace tilewright::test
