// Reduces each row, for GPUs. The GROUP_N items of a row stride along it, pack by pack:
//
//           way 0             way 1             way 0
//   row  | 0 1 2 3 0 1 2 3 | 0 1 2 3 0 1 2 3 | 0 1 2 3 ...     GROUP_N = 4, ITEM_N = 2, two ways
//
// The parameters are in common/grid.cl, and the kernels in reduce/teams.cl.

#include "common/grid.cl"
#include "reduce/partial.cl"

#define RESULTS ITEM_M
#define TEAM_SIZE GROUP_N
#define TEAM_STRIDE 1
#define TILE_RESULTS TILE_M
#define RESULT_COUNT m

INLINE int place_in_team(void) { return item_column(); }
INLINE int result_in_tile(int i) { return item_row() + i * GROUP_M; }

// The lanes of a row share one settled sum, which saves registers.
INLINE void settle_lanes(partial_t* settled, partial_t* lanes) {
  lanes[0] = merge_lanes(lanes);
  EACH(lane, WIDTH - 1) lanes[lane + 1] = nothing();
  settle(settled, lanes);
}

INLINE void gather(PARAMETERS, index_t m, index_t n, index_t first_row, index_t way, index_t ways,
                   partial_t* partials) {
  // Rows past the end repeat the last one, and are dropped later.
  index_t rows[ITEM_M];
  partial_t lanes[ITEM_M][WIDTH];
  partial_t settled[ITEM_M];
  EACH(i, ITEM_M) {
    rows[i] = MIN(first_row + result_in_tile(i), m - 1);
    EACH(lane, WIDTH) lanes[i][lane] = nothing();
    settled[i] = nothing();
  }
#define COLUMN(j) (column + (j)*GROUP_N * WIDTH)
  index_t column = way * TILE_N + item_column() * WIDTH;
  ROLLED for (uint turns = 1; COLUMN(ITEM_N - 1) + WIDTH <= n; column += ways * TILE_N, ++turns) {
    EACH(j, ITEM_N)
      EACH(i, ITEM_M) take_along_row(ARGUMENTS, rows[i], COLUMN(j), WIDTH, lanes[i]);
    if (is_time_to_settle(turns, 16))
      EACH(i, ITEM_M) settle_lanes(settled + i, lanes[i]);
  }
  ROLLED for (int j = 0; j < ITEM_N && COLUMN(j) < n; ++j) {
    EACH(i, ITEM_M)
      take_along_row(ARGUMENTS, rows[i], COLUMN(j), lanes_before(n, COLUMN(j)), lanes[i]);
  }
  EACH(i, ITEM_M) partials[i] = WHOLE(settled[i], merge_lanes(lanes[i]));
}

INLINE void emit(PARAMETERS, index_t m, index_t first_row, const partial_t* partials) {
  EACH(i, ITEM_M) {
    if (first_row + result_in_tile(i) < m)
      emit_row(ARGUMENTS, first_row + result_in_tile(i), partials[i]);
  }
}

#include "reduce/teams.cl"
