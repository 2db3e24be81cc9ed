// Indexing by arrays, where it meets the planner and the device's memory. NumPy's rules are tested
// in tests/python/test_indexing.py.
#include "tests/templates/guarded.hpp"

namespace tilewright::test {
namespace {

Array indices_of(const Values& values) { return upload(values, {}, int32); }

TEST(Indexing, TakesRowsInTheKernelThatReadsThem) {
  for (const int64_t width : {3, 37}) {
    const Array table = counting({5, width});
    const Array sums = get_items(table, {indices_of({4, -5, 2, 4})}) + counting({width});
    EXPECT_EQ(explain(sums).size(), 1);
    Values expected;
    for (const int64_t row : {4, 0, 2, 4}) {
      for (int64_t column = 0; column < width; ++column)
        expected.push_back(static_cast<double>(row * width + 2 * column));
    }
    EXPECT_EQ(download(sums), expected);
  }
}

TEST(Indexing, ReadsItsOperandsBeforeItWrites) {
  const Array x = counting({3, 2});
  set_items(x, {indices_of({1, 2, 0})}, x);
  EXPECT_EQ(download(x), (Values{4, 5, 0, 1, 2, 3}));
  x.set(take(x, indices_of({1, 2, 0}), 0));
  EXPECT_EQ(download(x), (Values{0, 1, 2, 3, 4, 5}));
}

TEST(Indexing, TouchesNothingForAnIndexOutOfRange) {
  Guarded x(shared_context(), float32, {2, 3}, Placement::reversed);
  x.set({0, 1, 2, 3, 4, 5});
  // Row 0 of column 3 would be an element of row 1.
  set_items(x.array(), {indices_of({0, 1}), indices_of({3, -1})}, 9);
  EXPECT_ERROR(IndexError, shared_context().synchronize(), "index 3", "length 3");
  set_items(x.array(), {Slice{}, indices_of({-4, 0})}, 7);
  EXPECT_ERROR(IndexError, shared_context().synchronize(), "index -4", "length 3");
  EXPECT_TRUE(x.holds({7, 1, 2, 7, 4, 9}));
  EXPECT_ERROR(IndexError, download(take(x.array(), indices_of({1 << 30}), 0)), "1073741824");
}

}  // namespace
}  // namespace tilewright::test
