// Events, queues and threads, and what the library keeps of its caller's.
#include <chrono>
#include <future>
#include <thread>

#include "tests/clblast/operands.hpp"

namespace tilewright::test {
namespace {

using namespace std::chrono_literals;

constexpr size_t n = 1000;

/// Drivers let go of finished commands on threads of their own.
bool comes_true(const std::function<bool()>& condition) {
  for (int wait = 0; wait < 2000 && !condition(); ++wait) std::this_thread::sleep_for(5ms);
  return condition();
}

cl_uint references_to(const cl::Context& context) {
  return context.getInfo<CL_CONTEXT_REFERENCE_COUNT>();
}

/// Runs a reduction, which may leave a workspace behind, on a queue that is then released.
void use_and_release_a_queue(const cl::Context& context) {
  constexpr size_t length = 1 << 20;
  cl::CommandQueue queue(context, blas_device());
  std::vector<float> ones(length, 1);
  const cl::Buffer x(context, CL_MEM_COPY_HOST_PTR, length * sizeof(float), ones.data());
  ASSERT_EQ(CLBlastSsum(length, x(), 0, x(), 0, 1, &queue(), nullptr), CLBlastSuccess);
  float total = 0;
  queue.enqueueReadBuffer(x, CL_TRUE, 0, sizeof total, &total);
  EXPECT_EQ(total, length);
}

/// Makes the queue known to the library, and compiles nothing.
void introduce(cl::CommandQueue& queue) {
  EXPECT_EQ(CLBlastSscal(0, 1, nullptr, 0, 1, &queue(), nullptr), CLBlastInvalidDimension);
}

TEST(Events, CoverEveryKernelOnAnOutOfOrderQueue) {
  cl_int status = CL_SUCCESS;
  cl::CommandQueue queue(blas_context(), blas_device(), CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE,
                         &status);
  if (status != CL_SUCCESS) GTEST_SKIP() << "the device has no such queues";
  constexpr size_t length = 200000;
  Matrices x = vector_of(float32, length);
  Matrices y = vector_of(float32, length);
  for (int again = 0; again < 10; ++again) {
    cl::Event done;
    ASSERT_EQ(CLBlastSswap(length, OPERAND(x), OPERAND(y), &queue(), &done()), CLBlastSuccess);
    ASSERT_EQ(done.wait(), CL_SUCCESS);
    for (size_t at = 0; at < length; ++at) std::swap(x(at), y(at));
    ASSERT_TRUE(x.is_right());
    ASSERT_TRUE(y.is_right());
  }
}

TEST(Events, AreTheCallersOwnAndCanBeTimed) {
  cl::CommandQueue queue(blas_context(), blas_device(), CL_QUEUE_PROFILING_ENABLE);
  const Matrices x = vector_of(float32, n);
  cl::Event done;
  // Even a call that changes nothing has one.
  ASSERT_EQ(CLBlastSscal(n, 1, OPERAND(x), &queue(), &done()), CLBlastSuccess);
  ASSERT_EQ(done.wait(), CL_SUCCESS);
  EXPECT_GT(done.getProfilingInfo<CL_PROFILING_COMMAND_END>(),
            done.getProfilingInfo<CL_PROFILING_COMMAND_START>());
  EXPECT_TRUE(x.is_right());
}

TEST(Queues, NothingWaitsForOneThatTheCallerHoldsBack) {
  constexpr size_t count = 80;
  Offsets offsets(count);
  std::vector<float> alphas(count);
  for (size_t at = 0; at < count; ++at) {
    offsets[at] = at * at * 3;
    alphas[at] = static_cast<float>(at) / count;
  }
  Matrices x(float32, 3, 1, true, 1, offsets);
  Matrices y(float32, 3, 1, true, 1, offsets);
  Matrices other = vector_of(float32, n);
  cl::CommandQueue queue(blas_context(), blas_device());
  const std::vector<cl::Event> gate{cl::UserEvent(blas_context())};
  queue.enqueueBarrierWithWaitList(&gate);

  cl::Event done;
  auto calls = std::async(std::launch::async, [&] {
    EXPECT_EQ(CLBlastSaxpyBatched(3, alphas.data(), LISTED(x), LISTED(y), count, &queue(), &done()),
              CLBlastSuccess);
    EXPECT_EQ(CLBlastClearCache(), CLBlastSuccess);
    EXPECT_EQ(CLBlastSscal(n, 0, OPERAND(other), NO_EVENT), CLBlastSuccess);
    for (size_t at = 0; at < n; ++at) other(at) = 0;
    EXPECT_TRUE(other.is_right());
    EXPECT_GT(done.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>(), CL_COMPLETE);
  });
  EXPECT_EQ(calls.wait_for(120s), std::future_status::ready);
  clSetUserEventStatus(gate[0](), CL_COMPLETE);
  calls.get();
  ASSERT_EQ(done.wait(), CL_SUCCESS);
  for (size_t at = 0; at < 3 * count; ++at)
    y(at % 3, 0, at / 3) += alphas[at / 3] * x(at % 3, 0, at / 3);
  EXPECT_TRUE(y.is_right());
}

TEST(Queues, TakeTheirPrecisionFromTheEnvironment) {
  const Variable precision("TILEWRIGHT_PRECISION", "tf32");
  cl::CommandQueue queue(blas_context(), blas_device());
  introduce(queue);
  const Variable later("TILEWRIGHT_PRECISION", "ieee");
  EXPECT_EQ(Context::adopt(queue()).queue().precision(), Precision::tf32);
}

TEST(Threads, EachGetsItsOwnResult) {
  constexpr size_t threads = 8;
  Matrices x = vector_of(float32, n);
  Matrices y = matrix_of(float32, threads, n, true);
  cl::CommandQueue second(blas_context(), blas_device());
  // Threads on one queue also share the buffer that they write.
  Matrices z = matrix_of(float32, threads, n, true);
  std::vector<std::thread> running;
  for (size_t id = 0; id < threads; ++id) {
    Matrices& out = id % 2 == 0 ? y : z;
    const float alpha = static_cast<float>(id + 2) / 256;
    running.emplace_back([&, id, alpha, buffer = out.buffer(), offset = id * out.step()] {
      for (int again = 0; again < 50; ++again) {
        EXPECT_EQ(CLBlastSaxpy(n, alpha, OPERAND(x), buffer, offset, 1,
                               id % 2 == 0 ? blas_queue() : &second(), nullptr),
                  CLBlastSuccess);
      }
    });
    for (size_t at = 0; at < n; ++at) out(id, at) += 50 * alpha * x(at);
  }
  for (std::thread& thread : running) thread.join();
  EXPECT_TRUE(y.is_right());
  EXPECT_TRUE(z.is_right(second()));
}

TEST(Retention, ABufferIsNotKeptPastTheCall) {
  static std::atomic<bool> freed;
  freed = false;
  {
    const Matrices x = vector_of(float32, n);
    const auto note = [](cl_mem, void*) { freed = true; };
    if (clSetMemObjectDestructorCallback(x.buffer(), note, nullptr) != CL_SUCCESS)
      GTEST_SKIP() << "this OpenCL, like Wine's, takes no callbacks";
    ASSERT_EQ(CLBlastSscal(n, 2, OPERAND(x), NO_EVENT), CLBlastSuccess);
    clFinish(*blas_queue());
  }
  EXPECT_TRUE(comes_true([] { return freed.load(); }));
}

TEST(Retention, AReleasedQueueGoesWhenANewOneComes) {
  const cl::Context context(blas_device());
  const cl_uint alone = references_to(context);
  use_and_release_a_queue(context);
  EXPECT_GT(references_to(context), alone);
  for (int again = 0; again < 20 && references_to(context) > alone; ++again) {
    std::this_thread::sleep_for(50ms);
    cl::CommandQueue next(blas_context(), blas_device());
    introduce(next);
  }
  EXPECT_EQ(references_to(context), alone);
}

TEST(Retention, OnlyTheLatest64QueuesAreKept) {
  std::vector<cl::CommandQueue> queues;
  for (int made = 0; made < 70; ++made)
    introduce(queues.emplace_back(blas_context(), blas_device()));
  for (size_t at = 0; at < queues.size(); ++at)
    EXPECT_EQ(queues[at].getInfo<CL_QUEUE_REFERENCE_COUNT>() > 1, at >= 6) << at;
}

TEST(Retention, ClearCacheLetsGoOfOursAndOfCLBlasts) {
  const cl::Context context(blas_device());
  const cl_uint alone = references_to(context);
  use_and_release_a_queue(context);
#ifndef _WIN32
  if (real_clblast() != nullptr) {
    // CLBlast builds and caches its program before it looks at the arguments.
    cl::CommandQueue queue(context, blas_device());
    real(clblast::Scal<float>)(0, 1, nullptr, 0, 1, &queue(), nullptr);
  }
#endif
  EXPECT_EQ(CLBlastClearCache(), CLBlastSuccess);
  EXPECT_TRUE(comes_true([&] { return references_to(context) == alone; }));
}

}  // namespace
}  // namespace tilewright::test
