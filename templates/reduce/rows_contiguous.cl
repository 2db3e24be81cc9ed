// Reduces each row, for CPUs. An item streams through its own chunk, ITEM_M rows side by side.
// Those rows lie far apart, so that the core fetches ahead in as many unbroken streams:
//
//   band 0  |  way 0  ---------->  |  way 1  ---------->  |
//   band 1  |                      |                      |
//   band 0  |         ---------->  |         ---------->  |      ITEM_M = 2
//   band 1  |                      |                      |
//
// The parameters are in common/grid.cl, and the kernels in reduce/chunks.cl.

#include "common/grid.cl"
#include "reduce/partial.cl"

#define RESULT_COUNT m
#define PART index_m
#define WAY index_n
#define WAYS CEIL_DIV(n, chunk_n)

// The columns after which a sum is settled (common/kahan.cl).
#define STRETCH (256 * ITEM_N * WIDTH)

typedef struct {
  index_t first, step, last;
} Band;

// Rows past the end repeat the last one, and are dropped later.
INLINE index_t row_of(Band band, int i) { return MIN(band.first + i * band.step, band.last); }

// Merges the lanes of each row's pack into that row's total.
INLINE void merge_packs(partial_t packs[ITEM_M][WIDTH], partial_t* totals) {
#if ADDS_FLOATS && WIDTH > 1 && ITEM_M > 1
  // Each level halves the lanes of a row, and so fits two vectors into one. Row by row, this would
  // take most of a short row's time.
  typedef VECTOR(value_t, WIDTH) vector_t;
  vector_t vectors[ITEM_M];
  EACH(i, ITEM_M) vectors[i] = GET(WIDTH, packs[i]);
  EACH(level, 4) {
    const int count = CEIL_DIV(ITEM_M, 1 << level);
    EACH(i, CEIL_DIV(ITEM_M, 2)) {
      if (1 << level >= WIDTH || 2 * i >= count) continue;
      const vector_t a = vectors[2 * i], b = vectors[MIN(2 * i + 1, count - 1)];
      vectors[i] = level == 0 ? (vector_t)(a.lo, b.lo) + (vector_t)(a.hi, b.hi)
                              : (vector_t)(a.even, b.even) + (vector_t)(a.odd, b.odd);
    }
  }
  value_t sums[CEIL_DIV(ITEM_M, WIDTH) * WIDTH];
  EACH(i, CEIL_DIV(ITEM_M, WIDTH)) PUT(WIDTH, sums + i * WIDTH, vectors[i]);
  EACH(i, ITEM_M) totals[i] += sums[i];
#else
  ROLLED for (int i = 0; i < ITEM_M; ++i) {
    partial_t row[WIDTH];
    EACH(lane, WIDTH) row[lane] = packs[i][lane];
    totals[i] = merge(totals[i], merge_lanes(row));
  }
#endif
}

INLINE void merge_stretch(PARAMETERS, Band band, index_t column, index_t end, partial_t* totals) {
  partial_t lanes[ITEM_M][ITEM_N][WIDTH];
  EACH(i, ITEM_M)
    EACH(j, ITEM_N)
      EACH(lane, WIDTH) lanes[i][j][lane] = nothing();
  ROLLED for (; column + ITEM_N * WIDTH <= end; column += ITEM_N * WIDTH) {
    EACH(j, ITEM_N)
      EACH(i, ITEM_M)
        take_along_row(ARGUMENTS, row_of(band, i), column + j * WIDTH, WIDTH, lanes[i][j]);
  }
  // Memory is where the compiler looks for lanes to put back into vectors.
  partial_t merged[ITEM_M][WIDTH];
  EACH(i, ITEM_M)
    EACH(lane, WIDTH) {
      merged[i][lane] = lanes[i][0][lane];
      EACH(j, ITEM_N - 1) merged[i][lane] = merge(merged[i][lane], lanes[i][j + 1][lane]);
    }
  if (column < end) {
    ROLLED for (int i = 0; i < ITEM_M; ++i) {
      partial_t row[WIDTH];
      EACH(lane, WIDTH) row[lane] = merged[i][lane];
      ROLLED for (index_t rest = column; rest < end; rest += WIDTH) {
        take_along_row(ARGUMENTS, row_of(band, i), rest, lanes_before(end, rest), row);
      }
      EACH(lane, WIDTH) merged[i][lane] = row[lane];
    }
  }
  merge_packs(merged, totals);
}

// Stores the chunk's results, or saves them if `saved` is not null.
INLINE void reduce_chunk(PARAMETERS, Chunk chunk, global partial_t* saved) {
  const index_t bands = CEIL_DIV(chunk.row_end - chunk.row, ITEM_M);
  for (index_t first = chunk.row; first < chunk.row + bands; ++first) {
    const Band band = {first, bands, chunk.row_end - 1};
    partial_t totals[ITEM_M], settled[ITEM_M];
    EACH(i, ITEM_M) totals[i] = settled[i] = nothing();
    for (index_t column = chunk.column; column < chunk.column_end; column += STRETCH) {
      if (column > chunk.column)
        EACH(i, ITEM_M) settle(settled + i, totals + i);
      merge_stretch(ARGUMENTS, band, column, MIN(column + STRETCH, chunk.column_end), totals);
    }
    EACH(i, ITEM_M) totals[i] = WHOLE(settled[i], totals[i]);
    EACH(i, ITEM_M) {
      if (first + i * bands >= chunk.row_end) break;
      if (saved) {
        saved[first + i * bands] = totals[i];
      } else {
        emit_row(ARGUMENTS, first + i * bands, totals[i]);
      }
    }
  }
}

INLINE void combine_chunk(PARAMETERS, Chunk chunk, global const partial_t* workspace, index_t m,
                          index_t ways) {
  for (index_t row = chunk.row; row < chunk.row_end; ++row) {
    partial_t total = nothing(), settled = nothing();
    for (index_t way = 0; way < ways; ++way) {
      total = merge(total, workspace[way * m + row]);
      if (is_time_to_settle(way + 1, 32)) settle(&settled, &total);
    }
    emit_row(ARGUMENTS, row, WHOLE(settled, total));
  }
}

#include "reduce/chunks.cl"
