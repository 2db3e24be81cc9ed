// Copies from global to local memory that may finish later.
//
//   COPY(n, to, from, wanted)   starts copying n aligned elements; zeros if not `wanted`
//   CLOSE_COPIES()              makes a batch of the copies started since the last one
//   AWAIT_COPIES(open)          waits until at most `open` of this item's batches are unfinished

#if PTX_ARCHITECTURE >= 80 && FACTOR_IS_VALUE

#define COPY_BYTES(bytes, cache, to, from, wanted)                                               \
  asm volatile("cp.async." cache ".shared.global [%0], [%1], %2, %3;" ::"r"((uint)(size_t)(to)), \
               "l"(from), "n"(bytes), "r"((wanted) ? (bytes) : 0)                                \
               : "memory")
// Only copies of 16 bytes, the most that there are, can bypass the level 1 cache.
#define COPY(n, to, from, wanted)                                                                  \
  if (n * sizeof(value_t) < 16) {                                                                  \
    COPY_BYTES((int)MIN(n * sizeof(value_t), 16), "ca", to, from, wanted);                         \
  } else {                                                                                         \
    EACH(part, n * (int)sizeof(value_t) / 16) {                                                    \
      COPY_BYTES(16, "cg", (local uint4*)(to) + part, (global const uint4*)(from) + part, wanted); \
    }                                                                                              \
  }
#define CLOSE_COPIES() asm volatile("cp.async.commit_group;" ::: "memory")
#define AWAIT_COPIES(open) asm volatile("cp.async.wait_group %0;" ::"n"(open) : "memory")

#else  // Anywhere else, they finish at once.

#define COPY(n, to, from, wanted) \
  EACH(lane, n) to[lane] = (wanted) ? read_factor(from + lane) : 0;
#define CLOSE_COPIES()
#define AWAIT_COPIES(open)

#endif
