// GEMM for GPUs. A work-group computes one tile of the result, and walks along K in slabs, which it
// stages in local memory. Each item keeps its share of the tile in registers.
//
//                      B   +-- TILE_N --+
//                     SLAB |            |          A warp's part of the tile, for WARP_N = 4.
//          A               +------------+          Each digit is a lane's run of RUN_M x WIDTH
//          +- SLAB -+      +------------+          results; the pattern repeats until each lane
//   TILE_M |        |      | warp  warp |          has ITEM_M x ITEM_N:
//          |        |      | warp  warp |                0 1 2 3  0 1 2 3
//          +--------+      +------------+                4 5 6 7  4 5 6 7
//
//   GROUP_M x GROUP_N   items in a work-group
//   ITEM_M x ITEM_N     results of an item
//   ITEM_K              steps along K that an item holds in registers at once
//   UNROLL              how many times that is unrolled
//   WARP_N              lanes of a warp of 32 along N; 0 treats the whole group as one warp
//   STAGES              slabs in local memory; with two, one barrier for each slab is enough
//   ASYNCHRONOUS        whether slabs go straight to local memory, rather than through registers
//   FETCH_A, FETCH_B    0 stages the factor; 1 and 2 read it from global memory, in the pattern
//                       above or with all of an item's results side by side
//   LOAD_X x LOAD_Y     the group's shape while staging, X along memory; 0 lets it fit the slab
//
// K may be split over groups: see gemm/shares.cl.

#include "gemm/common.cl"
#include "gemm/copy.cl"

#include "common/rolled.cl"
#if SLOW_TO_COMPILE_BARRIERS
#undef UNROLL
#define UNROLL 1
#endif

#define GROUP_SIZE (GROUP_M * GROUP_N)
#define TILE_M (GROUP_M * ITEM_M)
#define TILE_N (GROUP_N * ITEM_N)
#define LANES_N (WARP_N ? MIN(WARP_N, GROUP_N) : GROUP_N)
#define LANES_M (WARP_N ? MIN(32 / LANES_N, GROUP_M) : GROUP_M)
#define KERNEL kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void

#if ITEM_M % WIDTH == 0
#define RUN_M WIDTH
#else
#define RUN_M 1
#endif

// An item's place in the group, along M and along N.
INLINE int item_along_m(uint item) {
  return item / (LANES_M * GROUP_N) * LANES_M + item / LANES_N % LANES_M;
}
INLINE int item_along_n(uint item) {
  return item / (LANES_M * LANES_N) % (GROUP_N / LANES_N) * LANES_N + item % LANES_N;
}

#define FACTOR(name) A_##name
#define NAMED(name) a_##name
#define FETCH FETCH_A
#define TILE TILE_M
#define ITEM ITEM_M
#define LANES LANES_M
#define RUN RUN_M
#include "gemm/slab.cl"

#define FACTOR(name) B_##name
#define NAMED(name) b_##name
#define FETCH FETCH_B
#define TILE TILE_N
#define ITEM ITEM_N
#define LANES LANES_N
#define RUN WIDTH
#include "gemm/slab.cl"

// An item's results, pack by pack.
#define PACKS (ITEM_M * ITEM_N / WIDTH)
#define PACK_ROW(item, pack) a_own(item_along_m(item), (pack) / (ITEM_N / WIDTH))
#define PACK_COLUMN(item, pack) b_own(item_along_n(item), (pack) % (ITEM_N / WIDTH) * WIDTH)

// Adds the product of the slabs in `stage`, which start at `slab`, to `sums`.
INLINE void multiply_slab(PARAMETERS, const a_Reader* a, const b_Reader* b, int stage, index_t slab,
                          index_t end, value_t* sums) {
#pragma unroll UNROLL
  for (int depth = 0; depth < SLAB; depth += ITEM_K) {
    value_t a_values[ITEM_K][ITEM_M];
    value_t b_values[ITEM_K][ITEM_N];
    EACH(step, ITEM_K) {
      a_read(ARGUMENTS, a, stage, slab, depth + step, end, a_values[step]);
      b_read(ARGUMENTS, b, stage, slab, depth + step, end, b_values[step]);
    }
    EACH(step, ITEM_K) {
      EACH(at, ITEM_M * ITEM_N) {
        sums[at] = MULTIPLY_ADD(a_values[step][at / ITEM_N], b_values[step][at % ITEM_N], sums[at]);
      }
    }
  }
}

// `multiply` adds the product over K, from `begin` to `end`, to `sums`. Only the last slab can be
// short, and taking it first keeps its guards out of the loop.
#if ASYNCHRONOUS

// Copies run STAGES - 1 slabs ahead, round a ring.
INLINE void multiply(PARAMETERS, a_Reader* a, b_Reader* b, index_t begin, index_t end,
                     value_t* sums) {
  const index_t last = begin + (end - begin - 1) / SLAB * SLAB;
  EACH(stage, STAGES - 1) {
    const index_t slab = stage == 0 ? last : begin + (stage - 1) * SLAB;
    if (stage == 0 || slab < last) {
      a_copy(ARGUMENTS, a, stage, slab, stage == 0 ? end - last : SLAB);
      b_copy(ARGUMENTS, b, stage, slab, stage == 0 ? end - last : SLAB);
    }
    CLOSE_COPIES();
  }
  int stage = 0;
  int vacant = STAGES - 1;
  ROLLED for (index_t next = begin; next <= last; next += SLAB) {
    AWAIT_COPIES(STAGES - 2);
    barrier(CLK_LOCAL_MEM_FENCE);
    const index_t ahead = next + (STAGES - 2) * SLAB;
    if (ahead < last) {
      a_copy(ARGUMENTS, a, vacant, ahead, SLAB);
      b_copy(ARGUMENTS, b, vacant, ahead, SLAB);
    }
    CLOSE_COPIES();
    multiply_slab(ARGUMENTS, a, b, stage, next == begin ? last : next - SLAB, end, sums);
    vacant = stage;
    stage = stage == STAGES - 1 ? 0 : stage + 1;
  }
}

#else

// The next slab travels to registers while this one is multiplied. The loop has no branch, since
// NVIDIA's compiler would move a conditional load down to where it is used.
INLINE void multiply(PARAMETERS, a_Reader* a, b_Reader* b, index_t begin, index_t end,
                     value_t* sums) {
  const index_t last = begin + (end - begin - 1) / SLAB * SLAB;
  a_fetch(ARGUMENTS, a, last, end - last);
  b_fetch(ARGUMENTS, b, last, end - last);
  a_stage(a, 0);
  b_stage(b, 0);
  barrier(CLK_LOCAL_MEM_FENCE);

  int stage = 0;
  index_t current = last;
  ROLLED for (index_t next = begin; next < last; next += SLAB) {
    a_fetch(ARGUMENTS, a, next, SLAB);
    b_fetch(ARGUMENTS, b, next, SLAB);
    multiply_slab(ARGUMENTS, a, b, stage, current, end, sums);
#if STAGES == 1
    barrier(CLK_LOCAL_MEM_FENCE);
#else
    stage ^= 1;
#endif
    a_stage(a, stage);
    b_stage(b, stage);
    barrier(CLK_LOCAL_MEM_FENCE);
    current = next;
  }
  multiply_slab(ARGUMENTS, a, b, stage, current, end, sums);
}

#endif

#include "gemm/shares.cl"

KERNEL gemm(KERNEL_PARAMETERS, global vector_t* workspace, global uint* counters, index_t m,
            index_t n, index_t whole, index_t split, index_t ways, index_t k, index_t way_depth) {
  local vector_t a_slabs[a_local_vectors];
  local vector_t b_slabs[b_local_vectors];
  local int verdict;
  const uint item = get_local_id(0);
  const Share share = share_of(get_group_id(0), whole, split, k, way_depth);
  const Corner corner = corner_of_tile(share.tile, m, n);

  value_t sums[ITEM_M * ITEM_N];
  EACH(i, ITEM_M * ITEM_N) sums[i] = 0;
  a_Reader a;
  b_Reader b;
  a_open(ARGUMENTS, &a, (local value_t*)a_slabs, corner.batch, corner.row, m, item_along_m(item));
  b_open(ARGUMENTS, &b, (local value_t*)b_slabs, corner.batch, corner.column, n,
         item_along_n(item));
  multiply(ARGUMENTS, &a, &b, share.begin, share.end, sums);

  bool complete = share.tile < whole;
  if (!complete) {
    global vector_t* saved = workspace + (share.tile - whole) * ways * TILE_PACKS + item;
    EACH(pack, PACKS)
      saved[share.way * TILE_PACKS + pack * GROUP_SIZE] = GET(WIDTH, sums + pack * WIDTH);
#if GROUPS_SHARE_RESULTS
    complete = group_is_last(counters, share.tile - whole, ways, &verdict);
    if (complete) {
      EACH(i, ITEM_M * ITEM_N) sums[i] = 0;
      enum { batch = MIN(CEIL_DIV(16, PACKS), 8) };
      ROLLED for (uint way = 0; way < ways; way += batch) {
        EACH(pack, PACKS) {
          const vector_t terms = sum_of_batch(saved + pack * GROUP_SIZE, way, 1, ways, batch);
          PUT(WIDTH, sums + pack * WIDTH, GET(WIDTH, sums + pack * WIDTH) + terms);
        }
      }
    }
#endif
  }
#if MISCOMPILES_CONDITIONAL_BARRIERS
  barrier(CLK_LOCAL_MEM_FENCE);
#endif
  if (complete && !IS_CPU && corner.row + TILE_M <= m && corner.column + TILE_N <= n) {
    // With no branch in the way, an epilogue's loads overlap, and those of a bias are shared.
    EACH(pack, PACKS)
      output(ARGUMENTS, corner.batch, corner.row + PACK_ROW(item, pack),
             corner.column + PACK_COLUMN(item, pack), WIDTH, sums + pack * WIDTH);
  } else if (complete) {
    EACH(pack, PACKS)
      emit(ARGUMENTS, corner, m, n, PACK_ROW(item, pack), PACK_COLUMN(item, pack),
           sums + pack * WIDTH);
  }
}
