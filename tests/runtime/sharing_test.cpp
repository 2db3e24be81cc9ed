// Queues, events, and OpenCL objects shared with the caller.
#include <future>
#include <numeric>

#include <tilewright/algorithms.hpp>

#include "driver/opencl.hpp"
#include "runtime/internals.hpp"
#include "tests/support/quirks.hpp"
#include "tests/support/support.hpp"

namespace tilewright::test {
namespace {

cl::Device native_device() { return cl::Device(default_device().native(), true); }

/// Holds work back until it is opened, at the latest when it goes.
class Gate {
 public:
  explicit Gate(const Context& context) : event_(cl::Context(context.native(), true)) {}
  Gate(const Gate&) = delete;
  Gate& operator=(const Gate&) = delete;
  ~Gate() { open(); }

  Event event() const { return Event(event_()); }
  void open() {
    if (!std::exchange(open_, true)) event_.setStatus(CL_COMPLETE);
  }

 private:
  cl::UserEvent event_;
  bool open_ = false;
};

bool is_complete(const Event& event) {
  return cl::Event(event.native(), true).getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>() ==
         CL_COMPLETE;
}

TEST(Queues, WorkOnOneArrayStaysInOrderAcrossQueues) {
  const Context context = new_context();
  const std::vector<Queue> queues{context.queue(), context.add_queue(), context.add_queue()};
  EXPECT_TRUE(context.queues() == queues);
  const Array x = upload(Values(100000, 0), {}, float32, context);
  double expected = 0;
  for (int step = 0; step < 30; ++step) {
    enqueue(assign(x, step - x), {.queue = queues[step % 3]});
    expected = step - expected;
  }
  EXPECT_TRUE(download(x) == Values(100000, expected));
}

TEST(Queues, KernelsWaitForTheCallersEvents) {
  const Context context = new_context();
  const Array x = counting({3}, context);
  Gate gate(context);
  const Enqueued first =
      enqueue(assign(x, x + 1), {.queue = context.add_queue(), .wait_for = {gate.event()}});
  const Enqueued second = enqueue(assign(x, x + 10));
  EXPECT_FALSE(is_complete(first.events.at(0)));
  EXPECT_FALSE(is_complete(second.events.at(0)));
  gate.open();
  context.synchronize();
  EXPECT_TRUE(is_complete(second.events[0]));
  EXPECT_EQ(download(x), (Values{11, 12, 13}));
}

TEST(Queues, AWaitingQueueDoesNotHoldOthersBackThroughThePool) {
  const Context context = new_context();
  std::future<Values> unrelated;  // Waits for its thread, and so must outlive the gate.
  const Gate gate(context);
  enqueue(counting({3}, context) + 1, {.queue = context.add_queue(), .wait_for = {gate.event()}});
  unrelated = std::async(std::launch::async, [&] { return download(counting({3}, context)); });
  ASSERT_EQ(unrelated.wait_for(std::chrono::seconds(60)), std::future_status::ready);
  EXPECT_EQ(unrelated.get(), (Values{0, 1, 2}));
}

TEST(Queues, ALongBacklogBehindAnEventDoesNotBlockTheHost) {
  const Context context = new_context();
  const Array x = counting({3}, context);
  const Statement step = assign(x, x + 1);
  Gate gate(context);
  enqueue(step, {.wait_for = {gate.event()}});
  for (int count = 1; count < 5000; ++count) enqueue(step);
  gate.open();
  EXPECT_EQ(download(x), (Values{5000, 5001, 5002}));
}

TEST(Queues, AnOutOfOrderQueueGivesRightResults) {
  cl_int status = CL_SUCCESS;
  const cl::Context native(native_device());
  const cl::CommandQueue queue(native, native_device(), CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE,
                               &status);
  if (status != CL_SUCCESS) GTEST_SKIP() << "the device has no such queues";
  const Context context = Context::adopt(queue());
  for (int again = 0; again < 20; ++again) {
    const Array x = ones({1000}, float32, context);
    x += 1;
    ASSERT_EQ(sum(x).item<float>(), 2000);
  }
}

TEST(Events, EveryKernelOfAStepHasOne) {
  core::DeviceInfo info = device_info();
  info.groups_share_results = false;
  const Context context = new_context(info);
  const Array total = sum(upload(Values(1 << 20, 1), {}, float32, context));
  const Enqueued timed = enqueue(total, {.queue = context.add_queue({.profiling = true})});
  ASSERT_EQ(timed.events.size(), 2);
  for (const Event& event : timed.events) EXPECT_GT(event.elapsed_time(), 0);
  EXPECT_EQ(timed.result.item<int>(), 1 << 20);
  if (timed.events[0].elapsed_time() == 1)
    return;  // A driver with no timer says that of any event.
  EXPECT_ERROR(DeviceError, enqueue(total).events.at(0).elapsed_time(), "without profiling");
}

TEST(Contexts, LiveAsLongAsTheirArraysAndNoLonger) {
  for (int again = 0; again < 2; ++again) {
    Array x = counting({3}, Context(default_device())) + 1;
    const std::weak_ptr<expression::Node> node = detail::Internals::view(x).node;
    const cl::Context native(x.context().native(), true);
    EXPECT_EQ(download(x), (Values{1, 2, 3}));
    EXPECT_EQ(x.context().statistics().compiles, 1);
    x = Array();
    EXPECT_TRUE(node.expired());
    // Had any of it lived on, adopting would find it.
    EXPECT_EQ(Context::adopt(native()).statistics().launches, 0);
  }
}

TEST(Contexts, ReleasingMemoryKeepsArraysAndKernels) {
  const Context context = new_context();
  const Array x = upload(Values(1 << 20, 1), {}, float32, context);
  EXPECT_EQ(sum(x).item<int>(), 1 << 20);
  const Statistics before = context.statistics();
  context.release_memory();
  EXPECT_EQ(context.statistics().bytes_in_use + context.statistics().bytes_pooled, 4 << 20);
  EXPECT_EQ(sum(x).item<int>(), 1 << 20);
  EXPECT_EQ(context.statistics().compiles, before.compiles);
}

TEST(Contexts, TheDefaultCanBeReplaced) {
  const Context before = default_context();
  const Array old = empty({1});
  set_default_context(shared_context());
  EXPECT_TRUE(empty({1}).context() == shared_context());
  EXPECT_TRUE(old.context() == before);
  set_default_context(before);
}

class Adoption : public testing::Test {
 protected:
  cl::Buffer buffer_of(std::vector<float> values) const {
    return {native_, CL_MEM_COPY_HOST_PTR, values.size() * sizeof(float), values.data()};
  }

  std::vector<float> contents(const cl::Buffer& buffer, size_t count) const {
    std::vector<float> values(count);
    queue_.enqueueReadBuffer(buffer, CL_TRUE, 0, count * sizeof(float), values.data());
    return values;
  }

  const cl::Context native_{native_device()};
  const cl::CommandQueue queue_{native_, native_device()};
  const Context context_ = Context::adopt(queue_());
};

TEST_F(Adoption, HandlesAreTheCallersOwn) {
  EXPECT_EQ(context_.native(), native_());
  EXPECT_EQ(context_.queue().native(), queue_());
  EXPECT_TRUE(Context::adopt(queue_()) == context_);
  EXPECT_TRUE(Context::adopt(native_()) == context_);
  const cl::CommandQueue second(native_, native_device());
  const Queue adopted = context_.adopt_queue(second());
  EXPECT_EQ(adopted.native(), second());
  EXPECT_TRUE(context_.adopt_queue(second()) == adopted);
}

TEST_F(Adoption, AContextCanGoWhileTheCallerHoldsItsQueueBack) {
  const cl::Buffer buffer = buffer_of({1, 2, 3});
  const cl::CommandQueue queue(native_, native_device());
  std::future<void> used;  // Waits for its thread, and so must outlive the gate.
  Gate gate(context_);
  const std::vector<cl::Event> events{cl::Event(gate.event().native(), true)};
  queue.enqueueBarrierWithWaitList(&events);
  used = std::async(std::launch::async,
                    [&] { adopt(buffer(), {3}, float32, Context::adopt(queue())) += 10; });
  ASSERT_EQ(used.wait_for(std::chrono::seconds(60)), std::future_status::ready);
  gate.open();
  queue.enqueueMarkerWithWaitList();  // For Quirk::finish_skips_flushed_work.
  queue.finish();
  EXPECT_EQ(contents(buffer, 3), (std::vector<float>{11, 12, 13}));
}

TEST_F(Adoption, ABufferIsUsedInPlace) {
  const cl::Buffer buffer = buffer_of({0, 1, 2, 3, 4, 5, 6, 7});
  adopt(buffer(), {2, 2}, float32, context_, Strides{-4, 1}, 5) += 10;
  EXPECT_EQ(contents(buffer, 8), (std::vector<float>{0, 11, 12, 3, 4, 15, 16, 7}));
  EXPECT_EQ(context_.statistics().bytes_in_use + context_.statistics().bytes_pooled, queue_bytes());
}

TEST_F(Adoption, ABufferAdoptedTwiceIsKnownToBeOne) {
  const cl::Buffer buffer = buffer_of({1, 2, 3});
  const Array first = adopt(buffer(), {3}, float32, context_);
  const Array held = first + 1;
  adopt(buffer(), {3}, float32, context_).set(first[Slice{{}, {}, -1}]);
  EXPECT_EQ(download(held), (Values{2, 3, 4}));
  EXPECT_EQ(download(first), (Values{3, 2, 1}));
}

TEST_F(Adoption, ABufferUnderTwoDtypesIsKnownToBeOne) {
  Values values(3000);
  std::iota(values.begin(), values.end(), 0);
  const Array signs = upload(values, {}, int32, context_);
  const Array plain = adopt(signs.native(), signs.shape(), uint32, context_);
  const Values backwards(values.rbegin(), values.rend());
  const Slice turned{{}, {}, -1};

  const Array held = signs[turned].astype(int32);
  plain.set(signs[turned]);
  EXPECT_TRUE(download(signs) == backwards);
  EXPECT_TRUE(download(held) == backwards);

  const Statement turn = assign(plain, signs[turned]);
  enqueue(turn);
  EXPECT_TRUE(download(signs) == values);
  enqueue(turn);
  EXPECT_TRUE(download(signs) == backwards);

  scatter(counter(0), plain, signs);
  EXPECT_TRUE(download(signs) == backwards);
}

TEST_F(Adoption, SubBuffersAreKnownToOverlapOrNotTo) {
  const size_t step = native_device().getInfo<CL_DEVICE_MEM_BASE_ADDR_ALIGN>() / 8;
  const auto length = static_cast<int64_t>(2 * step / sizeof(float));
  std::vector<float> values(2 * length);
  std::iota(values.begin(), values.end(), 0);
  cl::Buffer whole = buffer_of(values);
  const auto part_at = [&](size_t origin) {
    const cl_buffer_region region{origin, 2 * step};
    return adopt(whole.createSubBuffer(0, CL_BUFFER_CREATE_TYPE_REGION, &region)(), {length},
                 float32, context_);
  };
  const Array first = part_at(0);
  const Array middle = part_at(step);
  const Array last = part_at(2 * step);
  EXPECT_EQ(explain(assign(last, first)).size(), 1);

  middle.set(first);
  std::copy_backward(values.begin(), values.begin() + length, values.begin() + length * 3 / 2);
  EXPECT_EQ(contents(whole, values.size()), values);

  const Array held = last.astype(float32);
  const std::vector<float> zeros(values.size());
  adopt(whole(), {2 * length}, float32, context_).write(zeros.data());
  EXPECT_EQ(download(held), Values(values.begin() + length, values.end()));
}

TEST_F(Adoption, WorkOnAliasesStaysInOrderAcrossQueues) {
  const Array signs = upload({1, 2, 3}, {}, int32, context_);
  const Array early = adopt(signs.native(), {3}, uint32, context_);
  Gate gate(context_);
  enqueue(assign(signs, 7), {.queue = context_.add_queue(), .wait_for = {gate.event()}});
  const Enqueued seen = enqueue(early, {.queue = context_.add_queue()});
  const Enqueued seen_later = enqueue(adopt(early.native(), {2}, int16, context_));
  EXPECT_FALSE(is_complete(seen.events.at(0)));
  EXPECT_FALSE(is_complete(seen_later.events.at(0)));
  gate.open();
  EXPECT_EQ(download(seen.result), (Values{7, 7, 7}));
  EXPECT_EQ(download(seen_later.result), (Values{7, 0}));
}

TEST_F(Adoption, AnExportedBufferIsEvaluatedAndNeverRecycled) {
  const cl::Buffer kept((counting({3}, context_) + 1).native(), true);
  const std::vector<Array> others{upload({7, 7, 7}, {}, float32, context_),
                                  upload({8, 8, 8}, {}, float32, context_)};
  EXPECT_EQ(contents(kept, 3), (std::vector<float>{1, 2, 3}));
}

TEST_F(Adoption, WhatDoesNotFitIsRefused) {
  const cl::Buffer buffer = buffer_of({1, 2, 3, 4});
  const int64_t far = int64_t{1} << 62;
  EXPECT_ERROR(ValueError, adopt(buffer(), {5}, float32, context_), "(5,)", "16 bytes");
  EXPECT_ERROR(ValueError, adopt(buffer(), {4}, float32, context_, Strides{1}, 1), "does not fit");
  EXPECT_ERROR(ValueError, adopt(buffer(), {2}, float32, context_, Strides{-1}), "does not fit");
  EXPECT_ERROR(ValueError, adopt(buffer(), {5}, float32, context_, Strides{far}), "does not fit");
  EXPECT_ERROR(ValueError, adopt(buffer(), {2, 2}, float32, context_, Strides{1}), "strides");
  EXPECT_ERROR(ValueError, adopt(nullptr, {1}, float32, context_), "null");
  EXPECT_ERROR(ValueError, adopt(buffer(), {4}, float32, shared_context()), "another");
  EXPECT_ERROR(ValueError, shared_context().adopt_queue(queue_()), "another");
  EXPECT_ERROR(ValueError, Context::adopt(cl_context{}), "null");
  if (!native_device().getInfo<CL_DEVICE_IMAGE_SUPPORT>()) return;
  const cl::Image2D image(native_, CL_MEM_READ_WRITE, {CL_RGBA, CL_FLOAT}, 4, 4);
  EXPECT_ERROR(ValueError, adopt(image(), {4}, float32, context_), "not a buffer");
}

}  // namespace
}  // namespace tilewright::test
