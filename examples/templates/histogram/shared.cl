// For GPUs. A group counts in local memory, and then adds its counts to the result. It keeps COPIES
// of each bin, so that neighbouring items seldom wait for each other.
//
// An item has LOADS vectors of four values in flight.

#define COUNT(value) atomic_inc(own + bin_of(value, bins) * COPIES)

kernel void count_shared(global const float* values, global int* counts, local int* copies,
                         int length, int bins) {
  for (int at = get_local_id(0); at < bins * COPIES; at += GROUP) copies[at] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);

  local int* own = copies + get_local_id(0) % COPIES;
  const int items = get_global_size(0);
  const int vectors = length / 4;
  for (int first = get_global_id(0); first < vectors; first += LOADS * items) {
    float4 held[LOADS];
#pragma unroll
    for (int i = 0; i < LOADS; ++i)
      held[i] = ((global const float4*)values)[min(first + i * items, vectors - 1)];
#pragma unroll
    for (int i = 0; i < LOADS; ++i) {
      if (first + i * items >= vectors) break;
      COUNT(held[i].x), COUNT(held[i].y), COUNT(held[i].z), COUNT(held[i].w);
    }
  }
  if (get_global_id(0) < length % 4) COUNT(values[4 * vectors + get_global_id(0)]);
  barrier(CLK_LOCAL_MEM_FENCE);

  for (int bin = get_local_id(0); bin < bins; bin += GROUP) {
    int sum = 0;
    for (int copy = 0; copy < COPIES; ++copy) sum += copies[bin * COPIES + (bin + copy) % COPIES];
    if (sum != 0) atomic_add(counts + bin, sum);
  }
}
