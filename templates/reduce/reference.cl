// The plain definition of a reduction: of each row, or with DOWN_COLUMNS, of each column.

#include "common/kahan.cl"
#include "common/reference.cl"

INLINE void take(PARAMETERS, index_t line, index_t at, value_t* recent, long* position) {
  value_t next[1];
  input(ARGUMENTS, DOWN_COLUMNS ? at : line, DOWN_COLUMNS ? line : at, 1, next);
#if FINDS_POSITION
  // NaN beats any number, and of equals the first wins.
  if (FOLD(*next, *recent) || (*next != *next && *recent == *recent)) {
    *recent = *next;
    *position = at;
  }
#else
  *recent = FOLD(*recent, *next);
#endif
}

KERNEL reference(KERNEL_PARAMETERS, index_t lines, index_t length) {
  const index_t line = get_global_id(0);
  if (line >= lines) return;
  value_t settled = IDENTITY;
  value_t recent = IDENTITY;
  long position = 0;
  IN_BLOCKS(at, length, take(ARGUMENTS, line, at, &recent, &position), settle(&settled, &recent))
#if FINDS_POSITION
  const result_t result[1] = {position};
#else
  const result_t result[1] = {WHOLE(settled, recent)};
#endif
  output(ARGUMENTS, 0, DOWN_COLUMNS ? 0 : line, DOWN_COLUMNS ? line : 0, 1, result);
}
