// Reduces each row, for CPUs. An item streams through its own chunk, ITEM_M rows side by side:
//
//   |  way 0  ---------->  |  way 1  ---------->  |
//   |         ---------->  |         ---------->  |      ITEM_M = 2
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

INLINE void merge_stretch(PARAMETERS, const index_t* rows, index_t column, index_t end,
                          partial_t* totals) {
  partial_t lanes[ITEM_M][ITEM_N][WIDTH];
  EACH(i, ITEM_M)
    EACH(j, ITEM_N)
      EACH(lane, WIDTH) lanes[i][j][lane] = nothing();
  ROLLED for (; column + ITEM_N * WIDTH <= end; column += ITEM_N * WIDTH) {
    EACH(j, ITEM_N)
      EACH(i, ITEM_M) take_along_row(ARGUMENTS, rows[i], column + j * WIDTH, WIDTH, lanes[i][j]);
  }
  // Memory is where the compiler looks for lanes to put back into vectors.
  partial_t merged[ITEM_M][WIDTH];
  EACH(i, ITEM_M)
    EACH(lane, WIDTH) {
      merged[i][lane] = lanes[i][0][lane];
      EACH(j, ITEM_N - 1) merged[i][lane] = merge(merged[i][lane], lanes[i][j + 1][lane]);
    }
  ROLLED for (int i = 0; i < ITEM_M; ++i) {
    partial_t row[WIDTH];
    EACH(lane, WIDTH) row[lane] = merged[i][lane];
    ROLLED for (index_t rest = column; rest < end; rest += WIDTH) {
      take_along_row(ARGUMENTS, rows[i], rest, lanes_before(end, rest), row);
    }
    totals[i] = merge(totals[i], merge_lanes(row));
  }
}

// Stores the chunk's results, or saves them if `saved` is not null.
INLINE void reduce_chunk(PARAMETERS, Chunk chunk, global partial_t* saved) {
  for (index_t band = chunk.row; band < chunk.row_end; band += ITEM_M) {
    index_t rows[ITEM_M];
    partial_t totals[ITEM_M], settled[ITEM_M];
    EACH(i, ITEM_M) {
      rows[i] = MIN(band + i, chunk.row_end - 1);
      totals[i] = settled[i] = nothing();
    }
    for (index_t column = chunk.column; column < chunk.column_end; column += STRETCH) {
      if (column > chunk.column)
        EACH(i, ITEM_M) settle(settled + i, totals + i);
      merge_stretch(ARGUMENTS, rows, column, MIN(column + STRETCH, chunk.column_end), totals);
    }
    ROLLED for (int i = 0; i < ITEM_M && band + i < chunk.row_end; ++i) {
      if (saved) {
        saved[band + i] = WHOLE(settled[i], totals[i]);
      } else {
        emit_row(ARGUMENTS, band + i, WHOLE(settled[i], totals[i]));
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
