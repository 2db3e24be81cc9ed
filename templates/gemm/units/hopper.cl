// Hopper's instructions. The mark is explained in lib/driver/hopper.hpp.

#define HOPPER(instruction) "//sm_90a " instruction "\n"

#define BEFORE_PRODUCTS() asm volatile(HOPPER("wgmma.fence.sync.aligned;")::: "memory")
#define CLOSE_PRODUCTS() asm volatile(HOPPER("wgmma.commit_group.sync.aligned;")::: "memory")
// Waits until at most `open` batches of products are unfinished.
#define AWAIT_PRODUCTS(open) \
  asm volatile(HOPPER("wgmma.wait_group.sync.aligned " #open ";")::: "memory")
// Keeps the compiler from moving the use of a register across one of those.
#define PIN(sum) asm volatile("" : "+f"(sum)::"memory")
#define PIN_BITS(bits) asm volatile("" : "+r"(bits)::"memory")
#define SYNCHRONIZE_WARP() asm volatile("bar.warp.sync -1;" ::: "memory")
// Lets the units and the copy engine see the writes to local memory that this item can see.
#define PUBLISH_TO_UNITS() asm volatile(HOPPER("fence.proxy.async.shared::cta;")::: "memory")

// A barrier in local memory ends a lap each time that enough arrivals have come. Lap -1 is over
// from the start, and no one may wait for a lap that is two behind.
static inline void expect_arrivals(uint barrier_address, uint count) {
  asm volatile("mbarrier.init.shared.b64 [%0], %1;" ::"r"(barrier_address), "r"(count) : "memory");
}

static inline void arrive(uint barrier_address) {
  asm volatile("mbarrier.arrive.shared.b64 _, [%0];" ::"r"(barrier_address) : "memory");
}

static inline void arrive_once_copied(uint barrier_address) {
  asm volatile("cp.async.mbarrier.arrive.noinc.shared.b64 [%0];" ::"r"(barrier_address) : "memory");
}

static inline void await_lap(uint barrier_address, int lap) {
  asm volatile(
      "{ .reg .pred over; again: mbarrier.try_wait.parity.shared.b64 over, [%0], %1; @!over bra "
      "again; }" ::"r"(barrier_address),
      "r"(lap & 1)
      : "memory");
}

// The same, but gives up after a short while.
static inline bool is_over(uint barrier_address, int lap) {
  uint over;
  asm volatile(
      "{ .reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1], %2; selp.u32 %0, 1, 0, p; }"
      : "=r"(over)
      : "r"(barrier_address), "r"(lap & 1)
      : "memory");
  return over;
}

// Tells the units of lines of 128 bytes, shuffled as in units/lines.cl, that start at a multiple of
// 1024 bytes. Sets of eight lines are 1024 bytes apart, and squares of 64 lines 8192.
static inline ulong describe(uint address) {
  return address / 16 % (1 << 14) | 8192UL / 16 << 16 | 1024UL / 16 << 32 | 1UL << 62;
}

// The instruction names each of its sums. SUMS_n lists those of a lane for n columns.
// clang-format off
#define EIGHT(X, AND, i) \
  X(i, 0) AND() X(i, 1) AND() X(i, 2) AND() X(i, 3) AND() \
  X(i, 4) AND() X(i, 5) AND() X(i, 6) AND() X(i, 7)
#define SUMS_32(X, AND) EIGHT(X, AND, 0) AND() EIGHT(X, AND, 1)
#define SUMS_64(X, AND) SUMS_32(X, AND) AND() EIGHT(X, AND, 2) AND() EIGHT(X, AND, 3)
#define SUMS_96(X, AND) SUMS_64(X, AND) AND() EIGHT(X, AND, 4) AND() EIGHT(X, AND, 5)
#define SUMS_128(X, AND) SUMS_96(X, AND) AND() EIGHT(X, AND, 6) AND() EIGHT(X, AND, 7)
#define SUMS_160(X, AND) SUMS_128(X, AND) AND() EIGHT(X, AND, 8) AND() EIGHT(X, AND, 9)
#define SUMS_192(X, AND) SUMS_160(X, AND) AND() EIGHT(X, AND, 10) AND() EIGHT(X, AND, 11)
#define SUMS_224(X, AND) SUMS_192(X, AND) AND() EIGHT(X, AND, 12) AND() EIGHT(X, AND, 13)
#define SUMS_256(X, AND) SUMS_224(X, AND) AND() EIGHT(X, AND, 14) AND() EIGHT(X, AND, 15)
#define SUM_NAME(i, j) "%[sum" #i "_" #j "]"
#define SUM_OPERAND(i, j) [sum##i##_##j] "+f"(sums[8 * i + j])
#define TEXT_COMMA() ", "
#define COMMA() ,

#define WGMMA_OF(n, kind, form, options, a, b, adds)                                       \
  asm volatile(HOPPER("{ .reg .pred p; setp.ne.b32 p, %[keep], 0; "                        \
                      "wgmma.mma_async.sync.aligned.m64n" #n kind                          \
                      " {" SUMS_##n(SUM_NAME, TEXT_COMMA) "}, " form##_TEXT ", %[right], " \
                      "p, 1, 1" options "; }")                                             \
               : SUMS_##n(SUM_OPERAND, COMMA)                                              \
               : [right] "l"(b), [keep] "r"(adds), form##_OPERANDS(a))

// These start `sums` = A x B, plus `sums` if `adds`, for 64 rows and `n` columns. B is described; A
// is described too, or is each warp's fragment.
#define WGMMA(n, kind, options, a, b, adds) WGMMA_OF(n, kind, DESCRIBED, options, a, b, adds)
#define WGMMA_OF_FRAGMENT(n, kind, a, b, adds) WGMMA_OF(n, kind, FRAGMENT, "", a, b, adds)
#define DESCRIBED_TEXT "%[left]"
#define DESCRIBED_OPERANDS(a) [left] "l"(a)
#define FRAGMENT_TEXT "{%[a0], %[a1], %[a2], %[a3]}"
#define FRAGMENT_OPERANDS(a) [a0] "r"(a[0]), [a1] "r"(a[1]), [a2] "r"(a[2]), [a3] "r"(a[3])
// clang-format on
