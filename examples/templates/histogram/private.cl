// For CPUs, on which an atomic addition is slow. Each item counts one stretch of the values in a
// row of its own, and a second kernel adds the rows.
//
// An item finds the bins of BATCH values before it counts any, which can be done with vectors.

kernel void count_private(global const float* values, global int* rows, int length, int bins) {
  global int* row = rows + get_global_id(0) * bins;
  for (int bin = 0; bin < bins; ++bin) row[bin] = 0;

  int at = (long)length * get_global_id(0) / get_global_size(0);
  const int end = (long)length * (get_global_id(0) + 1) / get_global_size(0);
  for (; at <= end - BATCH; at += BATCH) {
    int found[BATCH];
    for (int i = 0; i < BATCH; ++i) found[i] = bin_of(values[at + i], bins);
    for (int i = 0; i < BATCH; ++i) ++row[found[i]];
  }
  for (; at < end; ++at) ++row[bin_of(values[at], bins)];
}

kernel void add_rows(global const int* rows, global int* counts, int row_count, int bins) {
  const int bin = get_global_id(0);
  if (bin >= bins) return;
  int sum = 0;
  for (int row = 0; row < row_count; ++row) sum += rows[row * bins + bin];
  counts[bin] = sum;
}
