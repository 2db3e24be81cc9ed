#include <cmath>

#include "core/element.hpp"
#include "core/views.hpp"
#include "support/files.hpp"
#include "support/log.hpp"
#include "support/lru_cache.hpp"
#include "support/text.hpp"
#include "tests/support/support.hpp"

namespace tilewright::test {
namespace {

using core::Layout;
using core::row_major;

TEST(Views, IndexingFollowsNumPy) {
  const Layout whole = row_major({4, 6});
  EXPECT_EQ(core::index(whole, {-1}), (Layout{{6}, {1}, 18}));
  EXPECT_EQ(core::index(whole, {Slice{1, 100}, Slice{{}, {}, -2}}), (Layout{{3, 3}, {6, -2}, 11}));
  EXPECT_EQ(core::index(whole, {Ellipsis{}, 2}), (Layout{{4}, {6}, 2}));
  EXPECT_EQ(core::index(whole, {NewAxis{}, Slice{3, 1}}).shape, (Shape{1, 0, 6}));
  EXPECT_EQ(core::diagonal(whole, 3), (Layout{{3}, {7}, 3}));
}

TEST(Views, ReshapingNeedsStridesThatAllowIt) {
  const Layout gapped{{4, 6}, {8, 1}, 3};
  EXPECT_EQ(core::reshape(gapped, {2, 2, 3, 2}), (Layout{{2, 2, 3, 2}, {16, 8, 2, 1}, 3}));
  EXPECT_FALSE(core::reshape(gapped, {24}));
  EXPECT_EQ(core::resolve_reshape({4, 6}, {-1, 8}), (Shape{3, 8}));
}

TEST(Views, AxesMergeOnlyWhereEveryLayoutAllows) {
  std::vector<Layout> layouts{row_major({2, 1, 3, 4}), {{2, 1, 3, 4}, {0, 0, 4, 1}, 5}};
  core::merge_axes(layouts);
  EXPECT_EQ(layouts[0], row_major({2, 12}));
  EXPECT_EQ(layouts[1], (Layout{{2, 12}, {0, 1}, 5}));
}

TEST(Views, ReachCountsNegativeStrides) {
  const core::Reach reach = core::reach({{3, 4}, {-10, 2}, 25});
  EXPECT_EQ(reach.first, 5);
  EXPECT_EQ(reach.last, 31);
}

TEST(Elements, ShortFloatsRoundToEven) {
  const auto through = [](DType dtype, double value) {
    uint64_t bits = 0;
    core::store_element(dtype, value, &bits);
    return core::load_element(dtype, &bits).as<double>();
  };
  EXPECT_EQ(through(float16, 2049), 2048);
  EXPECT_EQ(through(float16, 2051), 2052);
  EXPECT_EQ(through(float16, 65520), INFINITY);
  EXPECT_EQ(through(float16, 0x1p-24), 0x1p-24);
  EXPECT_EQ(through(bfloat16, 257), 256);
  EXPECT_EQ(through(bfloat16, 259), 260);
  EXPECT_TRUE(std::isnan(through(bfloat16, NAN)));
  EXPECT_EQ(through(int8, 200), -56);
}

TEST(Text, FingerprintsNeverChange) { EXPECT_EQ(support::fingerprint("a"), "af63dc4c8601ec8c"); }

TEST(Text, IntegersAreParsedWhole) {
  EXPECT_EQ(support::parse_integer("-12"), -12);
  for (const char* text : {"", "12x", " 1", "1.0", "99999999999999999999"})
    EXPECT_FALSE(support::parse_integer(text)) << text;
}

TEST(Log, EachWarningIsPrintedOnce) {
  const std::string message = Folder().path();
  const std::string printed = printed_by([&] {
    support::warn(message);
    support::warn(message);
  });
  EXPECT_EQ(printed, "tilewright: warning: " + message + "\n");
}

TEST(LruCache, ForgetsWhatWasUsedLongestAgo) {
  support::LruCache<int, int> cache(2);
  cache.insert(1, 10);
  cache.insert(2, 20);
  EXPECT_EQ(*cache.find(1), 10);
  cache.insert(3, 30);
  EXPECT_EQ(cache.find(2), nullptr);
  EXPECT_EQ(*cache.find(1), 10);
  EXPECT_EQ(*cache.find(3), 30);
}

TEST(Files, ReplacingMakesFoldersAndLeavesNoDraft) {
  const Folder folder;
  const std::string path = folder.path("a/b/file");
  support::replace_file(path, "old", false);
  support::replace_file(path, "new", true);
  EXPECT_EQ(support::read_file(path, 100), "new");
  EXPECT_EQ(folder.files(), std::vector{path});
}

TEST(Files, ErrorsNameTheFile) {
  const Folder folder;
  const std::string file = folder.write("file", "text");
  EXPECT_ERROR(Error, support::read_file(folder.path("absent"), 100), "absent", "cannot read");
  EXPECT_ERROR(Error, support::read_file(file, 3), file, "larger than");
  EXPECT_ERROR(Error, support::replace_file(file + "/under", "", false), file, "cannot write");
}

}  // namespace
}  // namespace tilewright::test
