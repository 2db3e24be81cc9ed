// The plain definition of a matrix product.

#include "common/reference.cl"

INLINE value_t term(PARAMETERS, index_t batch, index_t row, index_t column, index_t depth) {
  const factor_t stored[2] = {A_START(batch)[row * A_OWN_STRIDE + depth * A_DEPTH_STRIDE],
                              B_START(batch)[column * B_OWN_STRIDE + depth * B_DEPTH_STRIDE]};
  value_t values[2];
  DECODE_FACTOR(2, values, stored);
  return values[0] * values[1];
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
