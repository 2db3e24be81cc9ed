// A product with few rows, on the matrix units from sm_80 on, for 16-bit factors that both lie
// along K. It is bound by reading B, so B goes from its port straight into the instruction's
// registers, with whatever work is fused into it, and never through local memory.
//
// A work-group has a tile of TILE_M x TILE_N, and its WARPS take turns along K. A sum may take its
// terms in any order, so each lane holds one whole pack of a line, and not the pairs that a
// fragment would give it:
//
//   depth    0 ... 15  16 ... 31  32 ... 47  48 ... 63
//   line 0   lane 0    lane 1     lane 2     lane 3
//   line 1   lane 4    lane 5     ...
//
// B's lines are the instruction's 16 rows, and A's are its 8 columns.

#include "gemm/units/ldmatrix.cl"
#include "gemm/units/mma_sync.cl"

#define GROUP_SIZE (32 * WARPS)
#define STEP (4 * WIDTH)
#define PAIRS (WIDTH / 2)
#define LINES_A (TILE_M / 8)
#define LINES_B (TILE_N / 8)

// The values of a port are rounded already. Those from `lanes` on count as 0.
INLINE void pair_up(const float* values, int lanes, uint* pairs) {
  EACH(pair, PAIRS) {
    const float low = 2 * pair < lanes ? values[2 * pair] : 0;
    const float high = 2 * pair + 1 < lanes ? values[2 * pair + 1] : 0;
#if IS_BFLOAT16
    pairs[pair] = as_uint(low) >> 16 | (as_uint(high) & 0xffff0000);
#else
    asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(pairs[pair]) : "f"(high), "f"(low));
#endif
  }
}

// A line past the end repeats the last, and its sums are dropped.
#define FETCH(port, first, count, line, depth, lanes, pairs)                                   \
  {                                                                                            \
    float values[WIDTH];                                                                       \
    port(ARGUMENTS, batch, MIN(first + 8 * line + lane / 4, count - 1), depth, lanes, values); \
    pair_up(values, lanes, pairs);                                                             \
  }

INLINE void multiply_packs(uint a[LINES_A][PAIRS], uint b[LINES_B][PAIRS],
                           float sums[LINES_B / 2][LINES_A][4]) {
  EACH(part, PAIRS / 2)
    EACH(block, LINES_B / 2)
      EACH(line, LINES_A) {
        const uint *const upper = b[2 * block] + 2 * part, *const lower =
                                                               b[2 * block + 1] + 2 * part;
        const uint quarters[4] = {upper[0], lower[0], upper[1], lower[1]};
        multiply_block(quarters, a[line] + 2 * part, sums[block][line]);
      }
}

kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void multiply(
    KERNEL_PARAMETERS, index_t m, index_t n, index_t k, index_t tiles_m, index_t tiles_n) {
  local float partial[WARPS][TILE_M][TILE_N + 4];
  const int item = get_local_id(0), lane = item & 31, warp = item >> 5;
  const index_t tile = get_group_id(0), band = tile / tiles_m, batch = band / tiles_n;
  const index_t row = (tile - band * tiles_m) * TILE_M, column = (band - batch * tiles_n) * TILE_N;

  float sums[LINES_B / 2][LINES_A][4] = {0};
  uint a[UNROLL][LINES_A][PAIRS], b[UNROLL][LINES_B][PAIRS];
  index_t depth = warp * UNROLL * STEP;
  ROLLED for (; depth + UNROLL * STEP <= k; depth += WARPS * UNROLL * STEP) {
#define OWN(step) (depth + (step)*STEP + (lane & 3) * WIDTH)
    EACH(step, UNROLL)
      EACH(line, LINES_B) FETCH(load_b, column, n, line, OWN(step), WIDTH, b[step][line])
    EACH(step, UNROLL) {
      EACH(line, LINES_A) FETCH(load_a, row, m, line, OWN(step), WIDTH, a[step][line])
      multiply_packs(a[step], b[step], sums);
    }
  }
  // At most one warp has a part of a turn left.
  ROLLED for (; depth < k; depth += STEP) {
    const int lanes = OWN(0) < k ? MIN(k - OWN(0), WIDTH) : 0;
    const index_t own = lanes > 0 ? OWN(0) : 0;
    EACH(line, LINES_B) FETCH(load_b, column, n, line, own, lanes, b[0][line])
    EACH(line, LINES_A) FETCH(load_a, row, m, line, own, lanes, a[0][line])
    multiply_packs(a[0], b[0], sums);
  }

  EACH(block, LINES_B / 2)
    EACH(line, LINES_A)
      EACH(at, 4) {
        partial[warp][8 * line + lane % 4 * 2 + at % 2][16 * block + at / 2 * 8 + lane / 4] =
            sums[block][line][at];
      }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int at = item; at < TILE_M * TILE_N; at += GROUP_SIZE) {
    float sum = 0;
    EACH(other, WARPS) sum += partial[other][at / TILE_N][at % TILE_N];
    partial[0][at / TILE_N][at % TILE_N] = sum;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int at = item * WIDTH; at < TILE_M * TILE_N; at += GROUP_SIZE * WIDTH) {
    const index_t own_row = row + at / TILE_N, own_column = column + at % TILE_N;
    float pack[WIDTH];
    EACH(j, WIDTH) pack[j] = partial[0][at / TILE_N][at % TILE_N + j];
    if (own_row < m && own_column < n)
      output(ARGUMENTS, batch, own_row, own_column, MIN(n - own_column, WIDTH), pack);
  }
}
