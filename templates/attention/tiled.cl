// Attention for GPUs. For each block of keys, a work-group does two matrix products: queries by
// keys give the scores, and their weights by the values add to the result. Both stay in registers,
// and the operands pass through local memory in slabs.
//
//                        keys  +-- TILE_K --+        values  +-- TILE_E --+
//                        SLAB  |            |          SLAB  |            |
//         queries              +------------+                +------------+
//         +- SLAB -+           +------------+  +- SLAB -+    +------------+
//  TILE_Q |        |           | 0 1 0 1 0 1|  |        |    | 00 11 00 11|   GROUP_Q x GROUP_K
//         |        |           | 2 3 2 3 2 3|  |weights |    | 22 33 22 33|   = 2 x 2
//         |        |           | 0 1 0 1 0 1|  |        |    | 00 11 00 11|
//         +--------+           +------------+  +--------+    +------------+
//
//   GROUP_Q x GROUP_K   the items of a group
//   ITEM_Q              an item's rows
//   ITEM_K, ITEM_E      its keys in a block, and its columns of the result
//
// There are two stages, which take turns, so each slab costs one barrier. The next slab is on its
// way to registers while one is multiplied.

#define GROUP_SIZE (GROUP_Q * GROUP_K)
#define TILE_Q (GROUP_Q * ITEM_Q)
#define TILE_K (GROUP_K * ITEM_K)
#define TILE_E (GROUP_K * ITEM_E)

#include "attention/shares.cl"

#include "common/rolled.cl"

#define vector_t VECTOR(value_t, WIDTH)

// The padding puts the packs of neighbouring lines in different banks.
#define PITCH (SLAB + WIDTH)
#define RIGHT_VALUES (TILE_K * PITCH > SLAB * TILE_E ? TILE_K * PITCH : SLAB * TILE_E)
#define STAGE_VALUES (TILE_Q * PITCH + RIGHT_VALUES)
#define LEFT(stage, row, at) ((stage) + (row)*PITCH + (at))
#define RIGHT(stage) LEFT(stage, TILE_Q, 0)
#define READ_PACK(pack, p) PUT(WIDTH, pack, ALIGNED(local const, value_t, WIDTH, p))

INLINE uint item_id(void) { return (uint)get_local_id(0) % GROUP_SIZE; }
INLINE int own_row(int i) { return i * GROUP_Q + item_id() / GROUP_K; }
INLINE int own_key(int j) { return j * GROUP_K + item_id() % GROUP_K; }
INLINE int own_column(int pack) { return own_key(pack) * WIDTH; }

// The items share out the packs of a slab of `lines` by `length`.
#define LOADS(lines, length) CEIL_DIV((lines) * (length) / WIDTH, GROUP_SIZE)
#define EACH_LOAD(i, lines, length) \
  EACH(i, LOADS(lines, length))     \
    if ((lines) * (length) / WIDTH % GROUP_SIZE == 0 || LINE(i, length) < (lines))
#define LINE(i, length) (int)(((i)*GROUP_SIZE + item_id()) / ((length) / WIDTH))
#define PLACE(i, length) (int)(((i)*GROUP_SIZE + item_id()) % ((length) / WIDTH) * WIDTH)
#define PUT_SLAB(to, pitch, lines, length, packs)                                       \
  EACH_LOAD(i, lines, length)                                                           \
  ALIGNED(local, value_t, WIDTH, (to) + LINE(i, length) * (pitch) + PLACE(i, length)) = \
      GET(WIDTH, packs[i])

typedef struct {
  value_t q[LOADS(TILE_Q, SLAB)][WIDTH];
  value_t k[LOADS(TILE_K, SLAB)][WIDTH];
  value_t v[LOADS(SLAB, TILE_E)][WIDTH];
} Fetched;

INLINE void fetch_factors(PARAMETERS, Sizes sizes, Share share, index_t key, index_t at,
                          Fetched* fetched) {
  EACH_LOAD(i, TILE_Q, SLAB) {
    FETCH(load_q, share.batch, share.row + LINE(i, SLAB), sizes.rows, at + PLACE(i, SLAB),
          sizes.depth, fetched->q[i]);
  }
  EACH_LOAD(i, TILE_K, SLAB) {
    FETCH(load_k, share.batch, key + LINE(i, SLAB), share.end, at + PLACE(i, SLAB), sizes.depth,
          fetched->k[i]);
  }
}

INLINE void fetch_values(PARAMETERS, Sizes sizes, Share share, index_t key, Fetched* fetched) {
  EACH_LOAD(i, SLAB, TILE_E) {
    FETCH(load_v, share.batch, key + LINE(i, TILE_E), share.end, share.column + PLACE(i, TILE_E),
          sizes.columns, fetched->v[i]);
  }
}

INLINE void add_products(local const value_t* stage, value_t scores[ITEM_Q][ITEM_K]) {
#pragma unroll UNROLL
  for (int at = 0; at < SLAB; at += WIDTH) {
    value_t k[ITEM_K][WIDTH];
    EACH(j, ITEM_K) READ_PACK(k[j], RIGHT(stage) + own_key(j) * PITCH + at);
    EACH(i, ITEM_Q) {
      value_t q[WIDTH];
      READ_PACK(q, LEFT(stage, own_row(i), at));
      EACH(step, WIDTH)
        EACH(j, ITEM_K) scores[i][j] = MULTIPLY_ADD(q[step], k[j][step], scores[i][j]);
    }
  }
}

INLINE void add_values(local const value_t* stage, value_t sums[ITEM_Q][ITEM_E]) {
#pragma unroll UNROLL
  for (int key = 0; key < SLAB; key += WIDTH) {
    value_t v[WIDTH][ITEM_E];
    EACH(step, WIDTH)
      EACH(pack, ITEM_E / WIDTH)
        READ_PACK(v[step] + pack * WIDTH, RIGHT(stage) + (key + step) * TILE_E + own_column(pack));
    EACH(i, ITEM_Q) {
      value_t weights[WIDTH];
      READ_PACK(weights, LEFT(stage, own_row(i), key));
      EACH(step, WIDTH)
        EACH(j, ITEM_E) sums[i][j] = MULTIPLY_ADD(weights[step], v[step][j], sums[i][j]);
    }
  }
}

// Gives each item the highest, or the sum, of the numbers that all items have for its rows.
INLINE void fold_rows(local value_t* stage, bool adds, value_t* numbers) {
  EACH(i, ITEM_Q) *LEFT(stage, own_row(i), own_key(0)) = numbers[i];
  barrier(CLK_LOCAL_MEM_FENCE);
  EACH(i, ITEM_Q) {
    numbers[i] = adds ? 0 : HIDDEN;
    EACH(pack, GROUP_K / WIDTH) {
      value_t each[WIDTH];
      READ_PACK(each, LEFT(stage, own_row(i), pack * WIDTH));
      EACH(lane, WIDTH) numbers[i] = adds ? numbers[i] + each[lane] : fmax(numbers[i], each[lane]);
    }
  }
}

INLINE void score_block(PARAMETERS, Sizes sizes, Share share, index_t start,
                        value_t scores[ITEM_Q][ITEM_K]) {
  if (hides_nothing(ARGUMENTS, sizes, share.row, start + TILE_K)) {
    EACH(i, ITEM_Q)
      EACH(j, ITEM_K) scores[i][j] *= SCALE;
    return;
  }
  EACH(i, ITEM_Q) {
    const index_t row = share.row + own_row(i);
    const index_t seen = keys_seen(ARGUMENTS, sizes, row);
    EACH(j, ITEM_K) {
      scores[i][j] =
          score_of(ARGUMENTS, sizes, share.batch, row, start + own_key(j), seen, scores[i][j]);
    }
  }
}

// An item's part of the tile. Its totals are those of its own keys.
typedef struct {
  value_t peaks[ITEM_Q], totals[ITEM_Q], sums[ITEM_Q][ITEM_E];
} Rows;

// Turns the scores into weights.
INLINE void weigh(local value_t* stage, Rows* own, value_t scores[ITEM_Q][ITEM_K]) {
  value_t peaks[ITEM_Q];
  EACH(i, ITEM_Q) {
    peaks[i] = own->peaks[i];
    EACH(j, ITEM_K) peaks[i] = fmax(peaks[i], scores[i][j]);
  }
  fold_rows(stage, false, peaks);
  EACH(i, ITEM_Q) {
    const value_t base = BASE_OF(peaks[i]);
    const value_t shrink = weight_of(own->peaks[i] - base);
    own->peaks[i] = peaks[i];
    own->totals[i] *= shrink;
    EACH(j, ITEM_E) own->sums[i][j] *= shrink;
    EACH(j, ITEM_K) own->totals[i] += scores[i][j] = weight_of(scores[i][j] - base);
  }
}

#define NEXT_STAGE() ((local value_t*)stages + (turn ^= 1) * STAGE_VALUES)

KERNEL attention(KERNEL_PARAMETERS, WORK_PARAMETERS) {
  local vector_t stages[2 * STAGE_VALUES / WIDTH];
  local int verdict;
  const Work work = {WORK_ARGUMENTS};
  const Share share = share_of(ARGUMENTS, work, get_group_id(0));
  Rows own;
  EACH(i, ITEM_Q) {
    own.peaks[i] = HIDDEN;
    own.totals[i] = 0;
    EACH(j, ITEM_E) own.sums[i][j] = 0;
  }

  Fetched fetched;
  int turn = 0;
  index_t start = share.begin;
  fetch_factors(ARGUMENTS, work.sizes, share, start, 0, &fetched);
  do {
    value_t scores[ITEM_Q][ITEM_K];
    EACH(i, ITEM_Q)
      EACH(j, ITEM_K) scores[i][j] = 0;
    index_t at = 0;
    do {
      local value_t* const stage = NEXT_STAGE();
      PUT_SLAB(stage, PITCH, TILE_Q, SLAB, fetched.q);
      PUT_SLAB(RIGHT(stage), PITCH, TILE_K, SLAB, fetched.k);
      barrier(CLK_LOCAL_MEM_FENCE);
      fetch_factors(ARGUMENTS, work.sizes, share, start, at + SLAB, &fetched);
      add_products(stage, scores);
    } while ((at += SLAB) < depth);

    fetch_values(ARGUMENTS, work.sizes, share, start, &fetched);
    score_block(ARGUMENTS, work.sizes, share, start, scores);
    weigh(NEXT_STAGE(), &own, scores);

    EACH(slab, TILE_K / SLAB) {
      local value_t* const stage = NEXT_STAGE();
      EACH(i, ITEM_Q)
        EACH(j, SLAB / GROUP_K)
          *LEFT(stage, own_row(i), own_key(j)) = scores[i][slab * (SLAB / GROUP_K) + j];
      PUT_SLAB(RIGHT(stage), TILE_E, SLAB, TILE_E, fetched.v);
      barrier(CLK_LOCAL_MEM_FENCE);
      if (slab + 1 < TILE_K / SLAB) {
        fetch_values(ARGUMENTS, work.sizes, share, start + (slab + 1) * SLAB, &fetched);
      } else {
        fetch_factors(ARGUMENTS, work.sizes, share, start + TILE_K, 0, &fetched);
      }
      add_values(stage, own.sums);
    }
  } while ((start += TILE_K) < share.end);

  fold_rows(NEXT_STAGE(), true, own.totals);
  EACH(i, ITEM_Q)
    EACH(pack, ITEM_E / WIDTH) {
      Partial partial = {own.peaks[i], own.totals[i]};
      EACH(lane, WIDTH) partial.sums[lane] = own.sums[i][pack * WIDTH + lane];
      finish(ARGUMENTS, work, share, own_row(i), own_column(pack), partial);
    }
  merge_ways_if_last(ARGUMENTS, work, share, &verdict);
}
