// The plain definition of elementwise work.

#include "common/reference.cl"

KERNEL reference(KERNEL_PARAMETERS, index_t m, index_t n) {
  const index_t row = get_global_id(0) / n;
  const index_t column = get_global_id(0) % n;
  if (row >= m) return;
  value_t value[1];
  input(ARGUMENTS, row, column, 1, value);
  output(ARGUMENTS, 0, row, column, 1, value);
}
