// What the matrix-unit variants share. For each tile of the result, a work-group walks
// along K in slabs of 128 bytes, which go round a ring in local memory.
//
//   stage    0           1           2           3
//          | in use    | ready     | on its way | being replaced |
//
//   TILE_M x TILE_N   the tile
//   STAGES            slabs in the ring
//   ELEMENT_BYTES     2 for float16 and bfloat16, 4 for TF32, 8 for float64
//   SPLITS_IN_THREE   whether each float32 is a high plus a low TF32 part, and each product is
//                     high x high + high x low + low x high
//
// The file that includes this one defines:
//
//   GROUP_SIZE         the items that multiply
//   STAGERS            the items that stage: those same ones, or else further sets of 128
//   A_ROUTE, B_ROUTE   how each factor reaches local memory

#include "gemm/common.cl"

// The stagers move it unchanged; they round it, and turn it into lines along K; they leave it to
// the copy engine.
#define AS_IT_IS 1
#define AS_TF32 2
#define BY_TMA 3

#define KERNEL kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void

#define LINE_BYTES 128
#define SLAB (LINE_BYTES / ELEMENT_BYTES)
// The elements in 16 bytes.
#if ELEMENT_BYTES == 2
#define CHUNK 8
#elif ELEMENT_BYTES == 4
#define CHUNK 4
#else
#define CHUNK 2
#endif

#define ADDRESS(p) ((uint)(size_t)(p))

// The remainders tell the compiler the ranges.
INLINE uint item_id(void) { return (uint)get_local_id(0) % GROUP_SIZE; }
INLINE uint stager_id(void) { return ((uint)get_local_id(0) - GROUP_SIZE) % STAGERS; }

// The units would drop the low bits, which biases every product.
INLINE float to_tf32(float value) {
  uint bits;
#if PTX_ARCHITECTURE >= 90
  asm("cvt.rn.tf32.f32 %0, %1;" : "=r"(bits) : "f"(value));
#else
  asm("cvt.rna.tf32.f32 %0, %1;" : "=r"(bits) : "f"(value));
#endif
  return as_float(bits);
}

#define FACTOR(name) A_##name
#define NAMED(name) a_##name
#define TILE TILE_M
#include "gemm/units/lines.cl"

#define FACTOR(name) B_##name
#define NAMED(name) b_##name
#define TILE TILE_N
#include "gemm/units/lines.cl"

#define STAGE_BYTES (a_stage_bytes + b_stage_bytes)

// A group's share of both factors.
typedef struct {
  a_Reader a;
  b_Reader b;
  index_t end;
} Readers;

INLINE void open_readers(PARAMETERS, Readers* readers, Corner corner, index_t m, index_t n,
                         index_t end) {
  readers->end = end;
  a_open(ARGUMENTS, &readers->a, corner.batch, corner.row, m);
  b_open(ARGUMENTS, &readers->b, corner.batch, corner.column, n);
}

// Starts the copies of the slab at depth `start`.
INLINE void copy_slab(PARAMETERS, Readers* readers, index_t start, local uchar* stage) {
  if (a_is_copied) a_start(ARGUMENTS, &readers->a, start, readers->end, stage);
  if (b_is_copied) b_start(ARGUMENTS, &readers->b, start, readers->end, stage + a_stage_bytes);
}

// Of what goes through registers, fetches the slab at depth `start`, having placed the one before
// in `stage` unless it is the first.
INLINE void pass_slab(PARAMETERS, Readers* readers, index_t start, bool is_first,
                      local uchar* stage) {
  if (a_is_placed && !is_first) a_place(&readers->a, stage);
  if (a_is_placed) a_start(ARGUMENTS, &readers->a, start, readers->end, stage);
  if (b_is_placed && !is_first) b_place(&readers->b, stage + a_stage_bytes);
  if (b_is_placed) b_start(ARGUMENTS, &readers->b, start, readers->end, stage);
}

INLINE int next_stage(int stage) { return stage == STAGES - 1 ? 0 : stage + 1; }

// The sums leave the registers through local memory, so that results are stored in whole lines.
// The padding spreads their rows over the banks.
#define RESULT_PITCH (TILE_N + 8)
#define RESULT_BYTES (TILE_M * RESULT_PITCH * (int)sizeof(value_t))
#define RING_BYTES (STAGES * STAGE_BYTES > RESULT_BYTES ? STAGES * STAGE_BYTES : RESULT_BYTES)

// Puts down the warp's block of 16 x 8 sums at (row, column), of which each lane has four.
INLINE void put_block(local value_t* results, int row, int column, const value_t* sums) {
  const int lane = item_id() % 32;
  local value_t* const first = results + (row + lane / 4) * RESULT_PITCH + column + lane % 4 * 2;
  ALIGNED(local, value_t, 2, first) = GET(2, sums);
  ALIGNED(local, value_t, 2, first + 8 * RESULT_PITCH) = GET(2, sums + 2);
}
