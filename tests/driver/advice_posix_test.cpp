// When there is no device, the error names the cause.
#include "support/text.hpp"
#include "tests/support/support.hpp"

namespace tilewright::test {
namespace {

bool is_only_driver(const std::string& name) {
  return platforms().size() == 1 && platforms()[0].name() == name;
}

TEST(Advice, NamesTheCacheThatKeepsPoclFromStarting) {
  if (is_child()) {
    const std::string variable = support::environment("CULPRIT");
    for (const char* other : {"POCL_CACHE_DIR", "XDG_CACHE_HOME"}) {
      if (other != variable) unsetenv(other);
    }
    EXPECT_ERROR(DeviceError, zeros({3}), "PoCL cannot write",
                 support::environment(variable.c_str()), "set by " + variable, "Not a directory");
    return;
  }
  if (!is_only_driver("Portable Computing Language")) GTEST_SKIP() << "this needs PoCL alone";
  const Folder folder;
  const std::string below_a_file = folder.write("file", "") + "/cache";
  for (const char* variable : {"POCL_CACHE_DIR", "XDG_CACHE_HOME", "HOME"}) {
    EXPECT_TRUE(Child(Child::Variables{{variable, below_a_file}, {"CULPRIT", variable}}).passes())
        << variable;
  }
}

TEST(Advice, NamesACacheThatBreaksWhilePoclRuns) {
  if (is_child()) {
    const Context context(default_device());
    const std::string cache = support::environment("POCL_CACHE_DIR");
    std::filesystem::remove_all(cache);
    std::filesystem::create_symlink("/dev/null", cache);
    EXPECT_ERROR(DeviceError, download(upload({1, 2}, {}, float32, context) + 1),
                 "PoCL cannot write", cache);
    return;
  }
  if (!is_only_driver("Portable Computing Language")) GTEST_SKIP() << "this needs PoCL alone";
  const Folder folder;
  EXPECT_TRUE(Child(Child::Variables{{"POCL_CACHE_DIR", folder.path("cache")}}).passes());
}

TEST(Advice, SaysThatRusticlMustBeEnabled) {
  if (is_child()) {
    EXPECT_ERROR(DeviceError, zeros({3}), "RUSTICL_ENABLE");
    return;
  }
  if (!is_only_driver("rusticl")) GTEST_SKIP() << "this needs Rusticl alone";
  EXPECT_TRUE(Child(Child::Variables{{"RUSTICL_ENABLE", "none"}}).passes());
}

}  // namespace
}  // namespace tilewright::test
