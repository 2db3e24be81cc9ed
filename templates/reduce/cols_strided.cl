// Reduces each column, for GPUs. The GROUP_M items of a column stride down it:
//
//   way 0   0 1 2 3
//           4 5 6 7       GROUP_M = 2, GROUP_N = 4, two ways; each digit is a pack
//   way 1   0 1 2 3
//           4 5 6 7
//
// The parameters are in common/grid.cl, and the kernels in reduce/teams.cl.

#include "common/grid.cl"
#include "reduce/partial.cl"

#define RESULTS (ITEM_N * WIDTH)
#define TEAM_SIZE GROUP_M
#define TEAM_STRIDE GROUP_N
#define TILE_RESULTS TILE_N
#define RESULT_COUNT n

INLINE int place_in_team(void) { return item_row(); }
INLINE int result_in_tile(int i) {
  return (item_column() + i / WIDTH * GROUP_N) * WIDTH + i % WIDTH;
}

#define COLUMN(j) (first_column + result_in_tile((j)*WIDTH))

INLINE void gather(PARAMETERS, index_t m, index_t n, index_t first_column, index_t way,
                   index_t ways, partial_t* partials) {
  EACH(i, RESULTS) partials[i] = nothing();
#define ROW(i) (row + (i)*GROUP_M)
  index_t row = way * TILE_M + item_row();
  if (COLUMN(ITEM_N - 1) + WIDTH <= n) {
    ROLLED for (; ROW(ITEM_M - 1) < m; row += ways * TILE_M) {
      EACH(i, ITEM_M)
        EACH(j, ITEM_N)
          take_down_columns(ARGUMENTS, ROW(i), COLUMN(j), WIDTH, partials + j * WIDTH);
    }
  }
  // The last rows, or all of them at the right edge.
  ROLLED for (; row < m && COLUMN(0) < n; row += ways * TILE_M) {
    EACH(i, ITEM_M)
      EACH(j, ITEM_N) {
        if (ROW(i) < m && COLUMN(j) < n) {
          take_down_columns(ARGUMENTS, ROW(i), COLUMN(j), lanes_before(n, COLUMN(j)),
                            partials + j * WIDTH);
        }
      }
  }
}

INLINE void emit(PARAMETERS, index_t n, index_t first_column, const partial_t* partials) {
  EACH(j, ITEM_N) {
    if (COLUMN(j) < n)
      emit_columns(ARGUMENTS, COLUMN(j), lanes_before(n, COLUMN(j)), partials + j * WIDTH);
  }
}

#include "reduce/teams.cl"
