// Links, permissions and pipes.
#include <sys/stat.h>

#include <future>

#include "support/files.hpp"
#include "tests/support/support.hpp"

namespace tilewright::test {
namespace {

namespace fs = std::filesystem;

TEST(Files, ReplacingKeepsLinksAndPermissions) {
  const Folder folder;
  const std::string path = folder.write("file", "old");
  const fs::perms own = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(path, own);
  fs::create_symlink("file", folder.path("link"));
  support::replace_file(folder.path("link"), "new", false);
  EXPECT_EQ(read_text(path), "new");
  EXPECT_TRUE(fs::is_symlink(folder.path("link")));
  EXPECT_EQ(fs::status(path).permissions(), own);
}

TEST(Files, APipeIsWrittenToAndNotReplaced) {
  const Folder folder;
  const std::string path = folder.path("pipe");
  ASSERT_EQ(mkfifo(path.c_str(), 0600), 0);
  auto received = std::async(std::launch::async, read_text, path);
  support::replace_file(path, "text", true);
  EXPECT_EQ(received.get(), "text");
  EXPECT_TRUE(fs::is_fifo(path));
}

}  // namespace
}  // namespace tilewright::test
