// The inputs that drivers in driver/driver_table.cpp get wrong. They must hold on every driver.
#include "tests/support/quirks.hpp"

#include "driver/opencl.hpp"

namespace tilewright::test {
namespace {

TEST(Quirks, AWidenedIntegerComparesRightlyWithConstants) {
  const Array x = upload({-2147483648., -5, 0, 3, 2147483647}, {}, int32).astype(int64);
  EXPECT_EQ(download(sign(x)), (Values{-1, -1, 0, 1, 1}));
  EXPECT_EQ(download(x - 1), (Values{-2147483649., -6, -1, 2, 2147483646}));
}

TEST(Quirks, AProductForCpusPacksItsLastSteps) {
  const Context context = new_context();
  context.queue().set_override("gemm_nt", float32,
                               {"packed", {{"block_m", 8}, {"block_n", 16}, {"block_k", 16}}});
  const Array a = upload(Values(17 * 19, 2), {17, 19}, float32, context);
  EXPECT_EQ(download(dot(a, a.T())), Values(17 * 17, 4 * 19));
}

TEST(Quirks, ExtremesOfCharsCompile) {
  Values values(30 * 70, 3);
  values[69] = -128;
  values[70] = 127;
  const Array x = upload(values, {30, 70}, int8);
  EXPECT_EQ(min(x).item<int>(), -128);
  EXPECT_EQ(download(max(x, 1)).at(1), 127);
}

TEST(Quirks, BothExtremesOfLongsAreFoundInOneKernel) {
  Values values(1023, -5);
  values[7] = -0x1p62;
  values[500] = 0x1p40;
  const Array x = upload(values, {3, 341}, int64);
  const Array swapped = where(x == max(x, 1, true), min(x, 1, true), x);
  EXPECT_EQ(explain(swapped).size(), 1U);
  std::fill_n(values.begin(), 341, -0x1p62);
  values[500] = -5;
  EXPECT_EQ(download(swapped), values);
}

TEST(Quirks, FinishWaitsForWorkThatWasFlushed) {
  const Context context = new_context();
  const Array x = upload(Values(1 << 20, 1), {}, float32, context);
  const Event last = enqueue(exp(x)).events.back();
  ASSERT_EQ(clFlush(context.queue().native()), CL_SUCCESS);
  context.queue().synchronize();
  EXPECT_EQ(driver::query<CL_EVENT_COMMAND_EXECUTION_STATUS>(cl::Event(last.native(), true)),
            CL_COMPLETE);
}

TEST(Quirks, AProductMayBeDeep) {
  const int64_t side = 260, depth = 3001;
  const Array a = upload(Values(side * depth, 2), {side, depth});
  EXPECT_EQ(download(dot(a, a.T())), Values(side * side, 4 * depth));
}

TEST(Quirks, ALongLoopIsRightOrAnError) {
  const Context context = new_context();
  const Array x = upload(Values(1 << 21, 1), {}, int32, context);
  EXPECT_EQ(max(cumsum(x)).item<int64_t>(), 1 << 21);

  // One item takes all the elements, one at a time.
  context.queue().set_override("elementwise_1d", int32,
                               {"strided", {{"vector_width", 1}, {"group_n", 1}, {"groups_n", 1}}});
  if (cuts_long_loops()) {
    EXPECT_ERROR(DeviceError, download(x + 1), "llvmpipe", "65,535");
  } else {
    EXPECT_EQ(download(x + 1), Values(1 << 21, 2));
  }
  EXPECT_EQ(download(upload({1, 2}, {}, int32, context) + 1), (Values{2, 3}));
}

}  // namespace
}  // namespace tilewright::test
