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
  partial_t settled[RESULTS];
  EACH(i, RESULTS) partials[i] = settled[i] = nothing();
#define ROW(i) (row + (i)*GROUP_M)
  index_t row = way * TILE_M + item_row();
  if (COLUMN(ITEM_N - 1) + WIDTH <= n) {
    ROLLED for (uint turns = 1; ROW(ITEM_M - 1) < m; row += ways * TILE_M, ++turns) {
      EACH(i, ITEM_M)
        EACH(j, ITEM_N)
          take_down_columns(ARGUMENTS, ROW(i), COLUMN(j), WIDTH, partials + j * WIDTH);
      if (is_time_to_settle(turns, 16))
        EACH(i, RESULTS) settle(settled + i, partials + i);
    }
  }
  // The last rows, or all of them at the right edge.
  ROLLED for (uint turns = 1; row < m && COLUMN(0) < n; row += ways * TILE_M, ++turns) {
    EACH(i, ITEM_M)
      EACH(j, ITEM_N) {
        if (ROW(i) < m && COLUMN(j) < n) {
          take_down_columns(ARGUMENTS, ROW(i), COLUMN(j), lanes_before(n, COLUMN(j)),
                            partials + j * WIDTH);
        }
      }
    if (is_time_to_settle(turns, 16))
      EACH(i, RESULTS) settle(settled + i, partials + i);
  }
  EACH(i, RESULTS) partials[i] = WHOLE(settled[i], partials[i]);
}

INLINE void emit(PARAMETERS, index_t n, index_t first_column, const partial_t* partials) {
  EACH(j, ITEM_N) {
    if (COLUMN(j) < n)
      emit_columns(ARGUMENTS, COLUMN(j), lanes_before(n, COLUMN(j)), partials + j * WIDTH);
  }
}

#include "reduce/teams.cl"
