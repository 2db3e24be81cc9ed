// The plain definition of a matrix product.

#include "common/reference.cl"

INLINE value_t term(PARAMETERS, index_t batch, index_t row, index_t column, index_t depth) {
  load_a_t a[1];
  load_b_t b[1];
  load_a(ARGUMENTS, batch, row, depth, 1, a);
  load_b(ARGUMENTS, batch, column, depth, 1, b);
  return (value_t)*a * (value_t)*b;
}

KERNEL reference(KERNEL_PARAMETERS, index_t m, index_t n, index_t k, index_t batches) {
  const index_t column = get_global_id(0) % n;
  const index_t row = get_global_id(0) / n % m;
  const index_t batch = get_global_id(0) / n / m;
  if (batch >= batches) return;
  result_t sum[1] = {0};
  IN_BLOCKS(depth, k, *sum += term(ARGUMENTS, batch, row, column, depth), (void)0)
  output(ARGUMENTS, batch, row, column, 1, sum);
}
