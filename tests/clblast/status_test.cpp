// Status codes, beside those of the real CLBlast.
#include <random>

#include "tests/clblast/operands.hpp"

namespace tilewright::test {
namespace {

using clblast::Layout;
using clblast::StatusCode;
using clblast::Transpose;

constexpr size_t capacity = 64;

struct Place {
  cl_mem memory;
  size_t start;
  size_t increment;
  size_t stride;
  Offsets starts;

  cl_mem buffer() const { return memory; }
  size_t offset() const { return start; }
  const size_t* offsets() const { return starts.data(); }
  size_t step() const { return increment; }
};

/// The arguments of any routine, drawn so that most have several faults, and often only just.
struct Draw {
  Draw(std::mt19937& random, cl_mem buffer, size_t operands) {
    const auto below = [&](size_t end) { return random() % end; };
    layout = below(2) == 0 ? Layout::kRowMajor : Layout::kColMajor;
    for (Transpose* each : {&ta, &tb}) *each = below(2) == 0 ? Transpose::kNo : Transpose::kYes;
    for (size_t* each : {&m, &n, &k, &count}) *each = below(16) == 0 ? 0 : 2 + below(4);
    for (size_t at = 0; at < operands; ++at) {
      const size_t offset = below(3) == 0 ? capacity - below(24) : below(4);
      places.push_back(
          {below(12) == 0 ? nullptr : buffer, offset, below(8), below(12), {0, offset, 1, 2, 3}});
    }
    // A call that succeeded would have both libraries compile kernels. The last operand to be
    // checked is spoilt, so the code still tells whether the others were accepted.
    places.back().start = places.back().starts[1] = capacity;
  }

  const Place& operator[](size_t at) const { return places[at]; }

  Layout layout;
  Transpose ta;
  Transpose tb;
  size_t m;
  size_t n;
  size_t k;
  size_t count;
  std::vector<Place> places;
};

#ifndef _WIN32
class BesideClblast : public testing::Test {
 protected:
  void SetUp() override {
    if (real_clblast() == nullptr) GTEST_SKIP() << "libclblast.so.1 was not found";
  }

  /// `call(routine, draw)` takes the draw's operands in the order in which they are checked.
  template <class Routine, class Call>
  void compare(Routine* ours, size_t operands, const Call& call) const {
    Routine* const theirs = real(ours);
    std::mt19937 random(7);
    for (int trial = 0; trial < 1000; ++trial) {
      const Draw draw(random, memory_.buffer(), operands);
      const auto status = static_cast<int>(call(ours, draw));
      ASSERT_NE(status, 0);
      ASSERT_EQ(status, static_cast<int>(call(theirs, draw))) << "in trial " << trial;
    }
  }

  const Matrices memory_ = vector_of(float32, capacity);
  const std::vector<float> ones_ = std::vector<float>(5, 1);
};

TEST_F(BesideClblast, VectorUpdates) {
  for (const auto routine : {clblast::Swap<float>, clblast::Copy<float>}) {
    compare(routine, 2, [](auto call, const Draw& d) {
      return call(d.n, OPERAND(d[0]), OPERAND(d[1]), NO_EVENT);
    });
  }
  compare(clblast::Scal<float>, 1,
          [](auto call, const Draw& d) { return call(d.n, 2, OPERAND(d[0]), NO_EVENT); });
  compare(clblast::Axpy<float>, 2, [](auto call, const Draw& d) {
    return call(d.n, 2, OPERAND(d[0]), OPERAND(d[1]), NO_EVENT);
  });
  compare(clblast::Had<float>, 3, [](auto call, const Draw& d) {
    return call(d.n, 2, OPERAND(d[0]), OPERAND(d[1]), 2, OPERAND(d[2]), NO_EVENT);
  });
  compare(clblast::AxpyBatched<float>, 2, [&](auto call, const Draw& d) {
    return call(d.n, ones_.data(), LISTED(d[0]), LISTED(d[1]), d.count, NO_EVENT);
  });
}

TEST_F(BesideClblast, Reductions) {
  compare(clblast::Dot<float>, 3, [](auto call, const Draw& d) {
    return call(d.n, d[2].memory, d[2].start, OPERAND(d[0]), OPERAND(d[1]), NO_EVENT);
  });
  for (const auto routine :
       {clblast::Nrm2<float>, clblast::Asum<float>, clblast::Sum<float>, clblast::Amax<float>,
        clblast::Amin<float>, clblast::Max<float>, clblast::Min<float>}) {
    compare(routine, 2, [](auto call, const Draw& d) {
      return call(d.n, d[1].memory, d[1].start, OPERAND(d[0]), NO_EVENT);
    });
  }
}

TEST_F(BesideClblast, MatricesAndVectors) {
  compare(clblast::Omatcopy<float>, 2, [](auto call, const Draw& d) {
    return call(d.layout, d.ta, d.m, d.n, 2, OPERAND(d[0]), OPERAND(d[1]), NO_EVENT);
  });
  compare(clblast::Gemv<float>, 3, [](auto call, const Draw& d) {
    return call(d.layout, d.ta, d.m, d.n, 2, OPERAND(d[0]), OPERAND(d[1]), 2, OPERAND(d[2]),
                NO_EVENT);
  });
  compare(clblast::Ger<float>, 3, [](auto call, const Draw& d) {
    return call(d.layout, d.m, d.n, 2, OPERAND(d[1]), OPERAND(d[2]), OPERAND(d[0]), NO_EVENT);
  });
}

TEST_F(BesideClblast, Products) {
  compare(clblast::Gemm<float>, 3, [](auto call, const Draw& d) {
    return call(d.layout, d.ta, d.tb, d.m, d.n, d.k, 2, OPERAND(d[0]), OPERAND(d[1]), 2,
                OPERAND(d[2]), NO_EVENT, nullptr);
  });
}

TEST_F(BesideClblast, BatchedProducts) {
  if (rounds() == 1) GTEST_SKIP() << "CLBlast is slow to build these: set TILEWRIGHT_TEST_ROUNDS=2";
  compare(clblast::GemmBatched<float>, 3, [&](auto call, const Draw& d) {
    return call(d.layout, d.ta, d.tb, d.m, d.n, d.k, ones_.data(), LISTED(d[0]), LISTED(d[1]),
                ones_.data(), LISTED(d[2]), d.count, NO_EVENT);
  });
  compare(clblast::GemmStridedBatched<float>, 3, [](auto call, const Draw& d) {
    return call(d.layout, d.ta, d.tb, d.m, d.n, d.k, 2, OPERAND(d[0]), d[0].stride, OPERAND(d[1]),
                d[1].stride, 2, OPERAND(d[2]), d[2].stride, d.count, NO_EVENT);
  });
}

TEST_F(BesideClblast, ANullQueue) {
  cl_command_queue queue = nullptr;
  for (const auto routine : {clblast::Scal<float>, real(clblast::Scal<float>)})
    EXPECT_EQ(routine(0, 2, OPERAND(memory_), &queue, nullptr), StatusCode::kInvalidCommandQueue);
}
#endif

TEST(Status, ABufferOneByteShortIsRefusedAndNothingRuns) {
  const Matrices x = vector_of(float32, 5, 2, 1);
  const cl::Buffer cut(blas_context(), CL_MEM_READ_WRITE, 10 * sizeof(float) - 1);
  cl_event event = nullptr;
  const int64_t launches = launches_of([&] {
    EXPECT_EQ(CLBlastSswap(5, OPERAND(x), cut(), 1, 2, blas_queue(), &event),
              CLBlastInsufficientMemoryY);
    EXPECT_EQ(CLBlastiHamax(5, cut(), 9, OPERAND(x), blas_queue(), &event),
              CLBlastInsufficientMemoryScalar);
  });
  EXPECT_EQ(launches, 0);
  EXPECT_EQ(event, nullptr);
}

TEST(Status, HadNamesZAsTheInstalledClblastDoes) {
  const Matrices x = vector_of(float32, 5);
  const auto status = [&](cl_mem z, size_t offset, size_t increment) -> int {
    return CLBlastShad(5, 2, OPERAND(x), OPERAND(x), 2, z, offset, increment, NO_EVENT);
  };
  constexpr bool has_own_codes = CLBLAST_VERSION_MAJOR > 1 || CLBLAST_VERSION_MINOR >= 7;
  EXPECT_EQ(status(nullptr, 0, 1), has_own_codes ? -2038 : -1018);
  EXPECT_EQ(status(x.buffer(), 0, 0), has_own_codes ? -2037 : -1012);
  EXPECT_EQ(status(x.buffer(), 1000, 1), has_own_codes ? -2036 : -1007);
}

TEST(Status, SizesThatOverflowAreRefused) {
  const Matrices x = vector_of(float32, capacity);
  constexpr size_t wraps = size_t{1} << 63;
  EXPECT_EQ(CLBlastSscal(3, 2, x.buffer(), 0, wraps, NO_EVENT), CLBlastInsufficientMemoryX);
  EXPECT_EQ(CLBlastSscal(3, 2, x.buffer(), SIZE_MAX - 1, 1, NO_EVENT), CLBlastInsufficientMemoryX);
  EXPECT_EQ(CLBlastSscal(SIZE_MAX, 2, OPERAND(x), NO_EVENT), CLBlastInsufficientMemoryX);
  EXPECT_EQ(CLBlastSgemmStridedBatched(CLBlastLayoutRowMajor, CLBlastTransposeNo,
                                       CLBlastTransposeNo, 1, 1, 1, 1, OPERAND(x), 1, OPERAND(x),
                                       wraps, 0, OPERAND(x), 1, 3, NO_EVENT),
            CLBlastInsufficientMemoryB);
}

TEST(Status, NullPointersAndForeignBuffersAreRefused) {
  const Matrices x = vector_of(float32, 5);
  const float alpha = 2;
  EXPECT_EQ(CLBlastSscal(5, 2, OPERAND(x), nullptr, nullptr), CLBlastInvalidCommandQueue);
  EXPECT_EQ(CLBlastSaxpyBatched(5, nullptr, LISTED(x), LISTED(x), 1, NO_EVENT),
            CLBlastInvalidValue);
  EXPECT_EQ(CLBlastSaxpyBatched(5, &alpha, LISTED(x), x.buffer(), nullptr, 1, 1, NO_EVENT),
            CLBlastInvalidValue);
  const cl::Buffer foreign(cl::Context(blas_device()), CL_MEM_READ_WRITE, 5 * sizeof(float));
  EXPECT_EQ(CLBlastScopy(5, OPERAND(x), foreign(), 0, 1, NO_EVENT), CLBlastInvalidVectorY);
}

TEST(Status, ABadEnvironmentGivesACodeAndItsCause) {
  const Matrices x = vector_of(float32, 5);
  const Folder folder;
  const auto check = [&](const char* name, const std::string& value, CLBlastStatusCode status) {
    const Variable variable(name, value);
    cl::CommandQueue queue(blas_context(), blas_device());
    const std::string printed =
        printed_by([&] { EXPECT_EQ(CLBlastSscal(5, 2, OPERAND(x), &queue(), nullptr), status); });
    EXPECT_TRUE(contains(printed, {"tilewright: warning:", value}));
  };
  check("TILEWRIGHT_PROFILE", folder.write("broken.json", "{"), CLBlastDatabaseError);
  check("TILEWRIGHT_PRECISION", "sloppy", CLBlastInvalidValue);
}

}  // namespace
}  // namespace tilewright::test
