// Kernels pass pairs of fields of unequal size by value, which one driver miscopies.
#include "tests/support/support.hpp"

namespace tilewright::test {
namespace {

TEST(Structs, AValueKeepsItsPosition) {
  for (const DType dtype : {int8, int16, float32, int64})
    EXPECT_EQ(argmax(upload({1, 1, 1, 9, 1}, {}, dtype)).item<int64_t>(), 3) << name_of(dtype);
  const Array matrix = upload({5, 1, 2, 7, 0, 3}, {3, 2});
  EXPECT_EQ(download(argmin(matrix, 0)), (Values{2, 0}));
}

TEST(Structs, ARunningSumKeepsItsValue) {
  for (const DType dtype : {int8, int16, int64}) {
    const Array sums = cumsum(upload(Values(100, 1), {}, dtype), 0, dtype);
    EXPECT_EQ(download(sums), download(counting({101})[Slice{1, 101}])) << name_of(dtype);
  }
}

}  // namespace
}  // namespace tilewright::test
