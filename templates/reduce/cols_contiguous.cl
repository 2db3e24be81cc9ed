// Reduces each column, for CPUs. An item keeps the results of BLOCK columns in the cache, and
// streams rows into them, ITEM_M at a time:
//
//   way 0   ---------->
//           ---------->      ITEM_M = 2
//   way 1   ---------->
//           ---------->
//
// The parameters are in common/grid.cl, and the kernels in reduce/chunks.cl.

#include "common/grid.cl"
#include "reduce/partial.cl"

#define RESULT_COUNT n
#define PART index_n
#define WAY index_m
#define WAYS CEIL_DIV(m, chunk_m)

// Large groups keep a block for each item, so there it must be small.
#define BLOCK (GROUP_SIZE == 1 ? 4096 : 4 * WIDTH)

// Merges `count` rows, at most ITEM_M, from `column` to `end` into `block`.
INLINE void merge_band(PARAMETERS, index_t row, int count, index_t column, index_t end,
                       partial_t* block) {
  if (count == ITEM_M) {
    ROLLED for (; column + ITEM_N * WIDTH <= end;
                column += ITEM_N * WIDTH, block += ITEM_N * WIDTH) {
      partial_t lanes[ITEM_N * WIDTH];
      EACH(lane, ITEM_N * WIDTH) lanes[lane] = block[lane];
      EACH(i, ITEM_M)
        EACH(j, ITEM_N)
          take_down_columns(ARGUMENTS, row + i, column + j * WIDTH, WIDTH, lanes + j * WIDTH);
      EACH(lane, ITEM_N * WIDTH) block[lane] = lanes[lane];
    }
  }
  ROLLED for (; column < end; column += WIDTH, block += WIDTH) {
    ROLLED for (int i = 0; i < count; ++i)
        take_down_columns(ARGUMENTS, row + i, column, lanes_before(end, column), block);
  }
}

// Stores the chunk's results, or saves them if `saved` is not null.
INLINE void reduce_chunk(PARAMETERS, Chunk chunk, global partial_t* saved) {
  partial_t block[BLOCK];
  for (index_t first = chunk.column; first < chunk.column_end; first += BLOCK) {
    const index_t end = MIN(first + BLOCK, chunk.column_end);
    for (int at = 0; at < end - first; at += WIDTH)
      EACH(lane, WIDTH) block[at + lane] = nothing();
    for (index_t row = chunk.row; row < chunk.row_end; row += ITEM_M) {
      merge_band(ARGUMENTS, row, MIN(chunk.row_end - row, ITEM_M), first, end, block);
    }
    if (saved) {
      for (index_t column = first; column < end; ++column) saved[column] = block[column - first];
      continue;
    }
    ROLLED for (index_t column = first; column < end; column += WIDTH) {
      emit_columns(ARGUMENTS, column, lanes_before(end, column), block + (column - first));
    }
  }
}

INLINE void combine_chunk(PARAMETERS, Chunk chunk, global const partial_t* workspace, index_t n,
                          index_t ways) {
  ROLLED for (index_t column = chunk.column; column < chunk.column_end; column += WIDTH) {
    const int lanes = lanes_before(chunk.column_end, column);
    partial_t totals[WIDTH];
    EACH(lane, WIDTH) totals[lane] = nothing();
    ROLLED for (index_t way = 0; way < ways; ++way) {
      EACH(lane, WIDTH)
        if (lane < lanes) totals[lane] = merge(totals[lane], workspace[way * n + column + lane]);
    }
    emit_columns(ARGUMENTS, column, lanes, totals);
  }
}

#include "reduce/chunks.cl"
