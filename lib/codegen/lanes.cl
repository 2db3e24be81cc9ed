// The vocabulary of generated code and of the templates.
//
// A pack is a private array of `n` values from neighbouring columns; each is a lane. Packs move to
// and from memory as vectors. Arithmetic is written lane by lane, which is what a GPU runs and what
// a CPU's compiler turns back into vector instructions.

// A fused expression must round as its operators would one by one.
#pragma OPENCL FP_CONTRACT OFF

// Strict compilers know only this spelling.
#define asm __asm__

#define INLINE static inline __attribute__((always_inline))
#define EACH(i, n) _Pragma("unroll") for (int i = 0; i < (n); ++i)
#define ROLLED _Pragma("unroll 1")
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define CEIL_DIV(a, b) (((a) + (b)-1) / (b))
#define PASTE(a, b) a##b

// OpenCL has no vectors of one.
#define VECTOR(type, n) PASTE(VECTOR_, n)(type)
#define VECTOR_1(type) type
#define VECTOR_2(type) PASTE(type, 2)
#define VECTOR_4(type) PASTE(type, 4)
#define VECTOR_8(type) PASTE(type, 8)
#define VECTOR_16(type) PASTE(type, 16)
#define vload1(offset, p) ((p)[offset])
#define vstore1(value, offset, p) ((p)[offset] = (value))
#define vload_half1 vload_half
#define vstore_half1 vstore_half

// The vector at `p`, which need not be aligned.
#if SLOW_VLOAD
// The comma drops the qualifiers of a single element.
#define VECTOR_AT(n, p) __typeof__((void)0, PASTE(vload, n)(0, p))
#define GET(n, p)                          \
  ({                                       \
    VECTOR_AT(n, p) got;                   \
    __builtin_memcpy(&got, p, sizeof got); \
    got;                                   \
  })
#define PUT(n, p, value)                   \
  ({                                       \
    VECTOR_AT(n, p) put = value;           \
    __builtin_memcpy(p, &put, sizeof put); \
  })
#else
#define GET(n, p) PASTE(vload, n)(0, p)
#define PUT(n, p, value) PASTE(vstore, n)(value, 0, p)
#endif
// The same for an aligned `p`. Only this form becomes one wide access on NVIDIA's compiler.
#define ALIGNED(space, type, n, p) (*(space VECTOR(type, n)*)(p))

#if PTX_ARCHITECTURE >= 90
// The compiler then sees that a conversion to 16-bit floats can work on the words. A product's slab
// takes only 64 such bytes of a row, which is too few for memory, so the cache is asked for more.
INLINE char8 load_eight_bytes(global const char* aligned) {
  uint low, high;
  asm("ld.global.L2::256B.v2.u32 {%0, %1}, [%2];"
      : "=r"(low), "=r"(high)
      : "l"(aligned)
      : "memory");
  return (char8)(low, low >> 8, low >> 16, low >> 24, high, high >> 8, high >> 16, high >> 24);
}

INLINE char16 load_sixteen_bytes(global const char* aligned) {
  const uint4 words = ALIGNED(global const, uint, 4, aligned);
#define BYTES_OF(word) word, word >> 8, word >> 16, word >> 24
  return (char16)(BYTES_OF(words.x), BYTES_OF(words.y), BYTES_OF(words.z), BYTES_OF(words.w));
}
#endif

// Moves the first `lanes` lanes of a pack, with `whole` as the way to move all of them.
#define READ(n, lanes, pack, p, whole)                       \
  if (lanes >= n) {                                          \
    PUT(n, pack, whole);                                     \
  } else {                                                   \
    EACH(lane, n) pack[lane] = lane < lanes ? (p)[lane] : 0; \
  }
#define WRITE(n, lanes, pack, p, whole)         \
  if (lanes >= n) {                             \
    whole;                                      \
  } else {                                      \
    EACH(lane, n)                               \
      if (lane < lanes) (p)[lane] = pack[lane]; \
  }

// Between elements as they are stored and values as they are computed with. The 16-bit floats are
// stored as ushort and computed with as float, so that they need no extension.
#define DECODE_PLAIN(n, values, stored) \
  EACH(lane, n) (values)[lane] = (stored)[lane]
#define ENCODE_PLAIN(n, stored, values) DECODE_PLAIN(n, stored, values)
#define DECODE_FLOAT16(n, values, stored) \
  PUT(n, values, PASTE(vload_half, n)(0, (const half*)(stored)))
#define ENCODE_FLOAT16(n, stored, values) PASTE(vstore_half, n)(GET(n, values), 0, (half*)(stored))
#define DECODE_BFLOAT16(n, values, stored) \
  EACH(lane, n) (values)[lane] = as_float((uint)(stored)[lane] << 16)
#define ENCODE_BFLOAT16(n, stored, values) \
  EACH(lane, n) (stored)[lane] = to_bfloat16((values)[lane])

// Rounds to nearest, ties to even.
INLINE ushort to_bfloat16(float value) {
#if PTX_ARCHITECTURE >= 80
  uint pair;
  asm("cvt.rn.bf16x2.f32 %0, %1, %1;" : "=r"(pair) : "f"(value));
  return pair;
#else
  const uint bits = as_uint(value);
  return value != value ? 0x7fff : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
#endif
}

#if MISCOMPARES_WIDENED_INTS
#define WIDEN(value) upsample((value) >> 31, (uint)(value))
#else
#define WIDEN(value) ((long)(value))
#endif

// Of two integers.
#if CRASHES_ON_CHAR_EXTREMES
#define LESSER(a, b) min(a + 0, b + 0)
#define GREATER(a, b) max(a + 0, b + 0)
#else
#define LESSER(a, b) (a < b ? a : b)
#define GREATER(a, b) (a > b ? a : b)
#endif

// A GPU takes twenty instructions to divide integers. With `inverse`, which is (2^32 - 1) / extent,
// a product gives the quotient or one less.
INLINE int index_quotient(uint index, uint extent, uint inverse) {
  const uint near = (ulong)index * inverse >> 32;
  return near + (index - near * extent >= extent);
}

INLINE int index_remainder(uint index, uint extent, uint inverse) {
  return index - index_quotient(index, extent, inverse) * extent;
}

#if CUTS_LONG_LOOPS
// Ends every kernel. Once the driver has cut one loop short, it gives each other a single round.
INLINE void check_loops(global long* fault) {
  uint rounds = 0;
  while (rounds <= get_work_dim()) ++rounds;
  if (rounds < 2) atomic_xchg((global int*)(fault + 3), 1);
}
#endif

// An index as a position in a vector, or -1. The first that is out of range leaves a mark, itself
// and the length in `fault`.
INLINE long locate(long index, long length, global long* fault) {
  if ((ulong)index < (ulong)length) return index;
  if (atomic_xchg((global int*)fault, 1) == 0) {
    fault[1] = index;
    fault[2] = length;
  }
  return -1;
}
