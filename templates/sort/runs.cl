// What the merge sorts share. The first pass sorts short runs, and each later one merges the runs
// of a row two by two. Of equal keys, that of the left run goes first.

#include "sort/passes.cl"

INLINE key_t read_ordinal(PARAMETERS, PASS_PARAMETERS, index_t row, index_t column) {
  return ordinal(read_key(PASS, row, column));
}

// Two neighbouring runs: from `start` to `middle`, and from there to `end`.
#define FIND_RUNS(column, length)                                   \
  const index_t start = (column) / (2 * (length)) * (2 * (length)); \
  const index_t middle = start + MIN(n - start, length);            \
  const index_t end = middle + MIN(n - middle, length)

// Sets `left` to the left run's next key once `taken` keys of both have been merged.
#define FIND_SPLIT(left, taken, ordinal_at)                                                       \
  left = start + ((taken) > end - middle ? (taken) - (end - middle) : 0);                         \
  for (index_t high = MIN(start + (taken), middle); left < high;) {                               \
    const index_t probe = left + (high - left) / 2;                                               \
    const bool is_past = goes_before(ARGUMENTS, ordinal_at(middle + (taken)-1 - (probe - start)), \
                                     ordinal_at(probe));                                          \
    high = is_past ? probe : high;                                                                \
    left = is_past ? left : probe + 1;                                                            \
  }

#define IN_ROW(column) read_ordinal(PASS, row, column)
