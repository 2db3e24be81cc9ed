// Elementwise work for CPUs. Each item runs through a chunk of its own, in bands of ITEM_M rows:
//
//   +-- block_n --+-------------+---
//   | 1 ------->  | 3 ------->  |        ITEM_M = 2; the other parameters are in common/grid.cl
//   | 2 ------->  | 4 ------->  |
//
// The cache lines that one row takes from a transposed operand are then still there for the next.

#include "common/grid.cl"

INLINE void run_along(PARAMETERS, index_t row, index_t column, index_t end) {
  ROLLED for (; column + ITEM_N * WIDTH <= end; column += ITEM_N * WIDTH) {
    value_t packs[ITEM_N][WIDTH];
    EACH(j, ITEM_N) input(ARGUMENTS, row, column + j * WIDTH, WIDTH, packs[j]);
    EACH(j, ITEM_N) output(ARGUMENTS, 0, row, column + j * WIDTH, WIDTH, packs[j]);
  }
  ROLLED for (; column < end; column += WIDTH) {
    value_t pack[WIDTH];
    input(ARGUMENTS, row, column, lanes_before(end, column), pack);
    output(ARGUMENTS, 0, row, column, lanes_before(end, column), pack);
  }
}

KERNEL elementwise(KERNEL_PARAMETERS, index_t m, index_t n, index_t groups_n, index_t chunk_m,
                   index_t chunk_n, index_t block_n) {
  const Chunk chunk = own_chunk(m, n, groups_n, chunk_m, chunk_n);
  for (index_t band = chunk.row; band < chunk.row_end; band += ITEM_M) {
    for (index_t column = chunk.column; column < chunk.column_end; column += block_n) {
      ROLLED for (index_t row = band; row < MIN(band + ITEM_M, chunk.row_end); ++row) {
        run_along(ARGUMENTS, row, column, MIN(column + block_n, chunk.column_end));
      }
    }
  }
}
