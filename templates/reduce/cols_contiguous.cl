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
// The bands after which a sum is settled (common/kahan.cl).
#define BANDS (256 / ITEM_M)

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

// Reduces the chunk's columns from `first` to `end` into `block`.
INLINE void reduce_block(PARAMETERS, Chunk chunk, index_t first, index_t end, partial_t* block) {
  partial_t settled[BLOCK];
  const int size = CEIL_DIV(end - first, WIDTH) * WIDTH;
  const bool settles = ADDS_FLOATS && chunk.row_end - chunk.row > BANDS * ITEM_M;
  for (int at = 0; at < size; at += WIDTH)
    EACH(lane, WIDTH) block[at + lane] = nothing();
  if (settles)
    for (int at = 0; at < size; ++at) settled[at] = nothing();
  uint bands = 0;
  for (index_t row = chunk.row; row < chunk.row_end; row += ITEM_M) {
    merge_band(ARGUMENTS, row, MIN(chunk.row_end - row, ITEM_M), first, end, block);
    if (is_time_to_settle(++bands, BANDS) && settles)
      for (int at = 0; at < size; ++at) settle(settled + at, block + at);
  }
  if (settles)
    for (int at = 0; at < size; ++at) block[at] = WHOLE(settled[at], block[at]);
}

// Stores the chunk's results, or saves them if `saved` is not null.
INLINE void reduce_chunk(PARAMETERS, Chunk chunk, global partial_t* saved) {
  partial_t block[BLOCK];
  for (index_t first = chunk.column; first < chunk.column_end; first += BLOCK) {
    const index_t end = MIN(first + BLOCK, chunk.column_end);
    reduce_block(ARGUMENTS, chunk, first, end, block);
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
    partial_t totals[WIDTH], settled[WIDTH];
    EACH(lane, WIDTH) totals[lane] = settled[lane] = nothing();
    ROLLED for (index_t way = 0; way < ways; ++way) {
      EACH(lane, WIDTH)
        if (lane < lanes) totals[lane] = merge(totals[lane], workspace[way * n + column + lane]);
      if (is_time_to_settle(way + 1, 32))
        EACH(lane, WIDTH) settle(settled + lane, totals + lane);
    }
    EACH(lane, WIDTH) totals[lane] = WHOLE(settled[lane], totals[lane]);
    emit_columns(ARGUMENTS, column, lanes, totals);
  }
}

#include "reduce/chunks.cl"
