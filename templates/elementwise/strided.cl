// Elementwise work for GPUs. Groups stride over the tiles, and neighbouring items take
// neighbouring packs, so that their accesses coalesce. One tile, with GROUP_N = 4 and ITEM_N = 2:
//
//   item   0 1 2 3 0 1 2 3
//          4 5 6 7 4 5 6 7      each digit is a pack; the parameters are in common/grid.cl

#include "common/grid.cl"

KERNEL elementwise(KERNEL_PARAMETERS, index_t m, index_t n, index_t groups_m, index_t groups_n) {
  const index_t group_row = groups_m == 1 ? 0 : (index_t)get_group_id(0) / groups_n;
  const index_t group_column = (index_t)get_group_id(0) - group_row * groups_n;
  const index_t first_column = group_column * TILE_N + item_column() * WIDTH;

  ROLLED for (index_t row = group_row * TILE_M + item_row(); row < m; row += groups_m * TILE_M) {
    ROLLED for (index_t column = first_column; column < n; column += groups_n * TILE_N) {
#define ROW(i) (row + (i)*GROUP_M)
#define COLUMN(j) (column + (j)*GROUP_N * WIDTH)
      if (ROW(ITEM_M - 1) < m && COLUMN(ITEM_N - 1) + WIDTH <= n) {
        // All loads come before any store, which the compiler could not move them past.
        value_t packs[ITEM_M][ITEM_N][WIDTH];
        EACH(i, ITEM_M)
          EACH(j, ITEM_N) input(ARGUMENTS, ROW(i), COLUMN(j), WIDTH, packs[i][j]);
        EACH(i, ITEM_M)
          EACH(j, ITEM_N) output(ARGUMENTS, 0, ROW(i), COLUMN(j), WIDTH, packs[i][j]);
        continue;
      }
      ROLLED for (int i = 0; i < ITEM_M && ROW(i) < m; ++i) {
        ROLLED for (int j = 0; j < ITEM_N && COLUMN(j) < n; ++j) {
          value_t pack[WIDTH];
          input(ARGUMENTS, ROW(i), COLUMN(j), lanes_before(n, COLUMN(j)), pack);
          output(ARGUMENTS, 0, ROW(i), COLUMN(j), lanes_before(n, COLUMN(j)), pack);
        }
      }
    }
  }
}
