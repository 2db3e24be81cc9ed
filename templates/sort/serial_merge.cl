// A merge sort for CPUs. In the first pass, a key's place in its run of RUN keys is the number of
// others that go before it, which a CPU counts a vector at a time. In each later pass, an item
// makes one stretch of the merged rows:
//
//   runs      a d g | b c h    e f k | i j l
//   items     a b c d | g h    e f | i j k l

#include "sort/runs.cl"

#define KERNEL kernel __attribute__((reqd_work_group_size(1, 1, 1))) void

#ifdef COMPARE

// By insertion, which gives each key a place even if the user's function is no order.
INLINE void find_order(PARAMETERS, const key_t* ordinals, int count, int* order) {
  for (int i = 0; i < count; ++i) {
    int place = i;
    for (; place > 0 && goes_before(ARGUMENTS, ordinals[i], ordinals[order[place - 1]]); --place)
      order[place] = order[place - 1];
    order[place] = i;
  }
}

#else

INLINE void find_order(PARAMETERS, const key_t* ordinals, int count, int* order) {
  ROLLED for (int first = 0; first < count; first += 16) {
    int places[16] = {0};
    ROLLED for (int j = 0; j < count; ++j) {
      EACH(lane, 16) {
        const key_t own = ordinals[first + lane];
        places[lane] += (ordinals[j] < own) | ((ordinals[j] == own) & (j < first + lane));
      }
    }
    for (int i = first; i < MIN(first + 16, count); ++i) order[places[i - first]] = i;
  }
}

#endif

INLINE void sort_run(PARAMETERS, PASS_PARAMETERS, index_t row, index_t first, int count) {
  key_t keys[RUN];
  key_t ordinals[CEIL_DIV(RUN, 16) * 16];
  value_t values[RUN];
  int order[RUN];
  for (int i = 0; i < count; ++i) {
    keys[i] = read_key(PASS, row, first + i);
    ordinals[i] = ordinal(keys[i]);
    values[i] = read_value(PASS, row, first + i);
  }
  find_order(ARGUMENTS, ordinals, count, order);
  for (int i = 0; i < count; ++i) {
    write_key(PASS, row, first + i, keys[order[i]]);
    write_value(PASS, row, first + i, values[order[i]]);
  }
}

KERNEL sort_runs(KERNEL_PARAMETERS, PASS_PARAMETERS, index_t turns) {
  is_first = 1;
  const index_t runs = CEIL_DIV(n, RUN), opening = get_global_id(0) * turns;
  for (index_t run = opening; run < MIN(opening + turns, m * runs); ++run) {
    const index_t first = run % runs * RUN;
    sort_run(PASS, run / runs, first, MIN(n - first, RUN));
  }
}

// Makes up to `most` results from `column` on, within one pair of runs, and returns how many.
INLINE index_t merge_stretch(PARAMETERS, PASS_PARAMETERS, index_t row, index_t column, index_t most,
                             index_t length) {
  FIND_RUNS(column, length);
  index_t left;
  FIND_SPLIT(left, column - start, IN_ROW)
  index_t right = middle + column - left;
  const index_t count = MIN(end - column, most);
  // With no branch, since a CPU cannot guess which run is next.
  ROLLED for (index_t to = column; to < column + count; ++to) {
    const bool is_less =
        goes_before(ARGUMENTS, IN_ROW(MIN(right, end - 1)), IN_ROW(MIN(left, middle - 1)));
    const index_t takes_right = (right < end) & ((left >= middle) | is_less);
    const index_t from = left + (-takes_right & (right - left));
    write_key(PASS, row, to, read_key(PASS, row, from));
    write_value(PASS, row, to, read_value(PASS, row, from));
    left += 1 - takes_right;
    right += takes_right;
  }
  return count;
}

KERNEL merge_runs(KERNEL_PARAMETERS, PASS_PARAMETERS, index_t turns, index_t length) {
  is_first = 0;
  const index_t opening = get_global_id(0) * turns, past = MIN(opening + turns, m * n);
  for (index_t at = opening; at < past;) {
    SPECIALIZED(is_last, at += merge_stretch(PASS, at / n, at % n, past - at, length))
  }
}
