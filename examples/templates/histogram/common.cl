// Counts values in equal bins from 0 to 1. Those outside that range go to the first or the last.

int bin_of(float value, int bins) { return (int)fmin(fmax(value * bins, 0.0f), bins - 1.0f); }

kernel void clear(global int* counts, int bins) {
  if (get_global_id(0) < bins) counts[get_global_id(0)] = 0;
}

// The plain definition, which the variants must agree with.
kernel void count_each(global const float* values, global int* counts, int length, int bins) {
  if (get_global_id(0) < length) atomic_inc(counts + bin_of(values[get_global_id(0)], bins));
}
