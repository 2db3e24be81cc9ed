// A radix sort for CPUs. Each pass orders the keys by one byte, from the lowest on. A row is cut
// into ways, one for each item. An item counts the digits in its way, and then moves each key to
// the next place that the way has for its digit:
//
//   digit     0           1           2
//   result  | way 0  way 1 | way 0  way 1 | ...

#include "sort/passes.cl"

#define KERNEL kernel __attribute__((reqd_work_group_size(1, 1, 1))) void
#define WAY_PARAMETERS index_t ways, index_t way_length, index_t turns, global uint *counts
#define EACH_DIGIT for (int digit = 0; digit < DIGITS; ++digit)
#define EACH_COLUMN for (index_t column = first; column < MIN(first + way_length, n); ++column)

// In several sets, since an addition to a count must wait for the one before.
#define SETS 4
INLINE void count_way(PARAMETERS, PASS_PARAMETERS, index_t row, index_t first, index_t way_length,
                      uint* totals) {
  uint sets[SETS][DIGITS];
  EACH(set, SETS) EACH_DIGIT sets[set][digit] = 0;
  SPECIALIZED(is_first,
              EACH_COLUMN++ sets[column & (SETS - 1)][digit_of(read_key(PASS, row, column), pass)])
  EACH_DIGIT {
    totals[digit] = 0;
    EACH(set, SETS) totals[digit] += sets[set][digit];
  }
}

KERNEL count(KERNEL_PARAMETERS, PASS_PARAMETERS, WAY_PARAMETERS) {
  const index_t task = get_global_id(0);
  uint totals[DIGITS];
  count_way(PASS, task / ways, task % ways * way_length, way_length, totals);
  EACH_DIGIT counts[task * DIGITS + digit] = totals[digit];
}

INLINE void move_key(PARAMETERS, PASS_PARAMETERS, index_t row, index_t column, uint* next) {
  const key_t key = read_key(PASS, row, column);
  const index_t place = next[digit_of(key, pass)]++;
  write_key(PASS, row, place, key);
  write_value(PASS, row, place, read_value(PASS, row, column));
}

// A row of one way is counted here.
KERNEL scatter(KERNEL_PARAMETERS, PASS_PARAMETERS, WAY_PARAMETERS) {
  const index_t opening = get_global_id(0) * turns;
  for (index_t task = opening; task < MIN(opening + turns, m * ways); ++task) {
    const index_t row = task / ways, way = task % ways, first = way * way_length;
    uint totals[DIGITS], next[DIGITS];
    EACH_DIGIT totals[digit] = next[digit] = 0;
    if (ways == 1) count_way(PASS, row, 0, n, totals);
    for (index_t other = 0; other < ways && ways > 1; ++other) {
      global const uint* const theirs = counts + (row * ways + other) * DIGITS;
      EACH_DIGIT {
        totals[digit] += theirs[digit];
        next[digit] += other < way ? theirs[digit] : 0;
      }
    }
    uint lesser = 0;
    EACH_DIGIT {
      next[digit] += lesser;
      lesser += totals[digit];
    }
    SPECIALIZED(is_first, SPECIALIZED(is_last, EACH_COLUMN move_key(PASS, row, column, next)))
  }
}
