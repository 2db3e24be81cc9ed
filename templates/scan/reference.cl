// The plain definition of a scan of each row.

#include "common/kahan.cl"
#include "common/reference.cl"

INLINE void take(PARAMETERS, index_t row, index_t column, value_t settled, value_t* recent) {
  value_t next[1];
  input(ARGUMENTS, row, column, 1, next);
#ifdef FIRST_RESULT
  const result_t result[1] = {WHOLE(settled, *recent)};
  *recent = FOLD(*recent, *next);
#else
  // A user's operator has no identity.
  *recent = column == 0 ? *next : FOLD(*recent, *next);
  const result_t result[1] = {WHOLE(settled, *recent)};
#endif
  if (!TOTALS_ONLY) output(ARGUMENTS, 0, row, column, 1, result);
}

KERNEL reference(KERNEL_PARAMETERS, index_t m, index_t n) {
  const index_t row = get_global_id(0);
  if (row >= m) return;
  // Adding +0 would turn a sum of -0 into +0.
  value_t settled = -(value_t)0;
#ifdef FIRST_RESULT
  value_t recent = FIRST_RESULT;
#else
  value_t recent = 0;
#endif
  IN_BLOCKS(column, n, take(ARGUMENTS, row, column, settled, &recent), settle(&settled, &recent))
  const result_t total[1] = {WHOLE(settled, recent)};
  if (TOTALS_ONLY) output(ARGUMENTS, 0, row, 0, 1, total);
}
