// Kernels that each do one thing as fast as a device can.
//
// The memory kernels give each group one contiguous block, in `passes` passes of a vector an item:
//
//     | item 0 | item 1 | ... | item 0 | item 1 | ... |
//     |        pass 0         |        pass 1         |
//
// Wide groups and few passes suit a GPU. A group of one item with many passes suits a CPU.
//
//   MOVED       the vector that they move
//   SINGLES     the vector of floats that fills a register
//   DOUBLES     the same for doubles; not defined if the device has none
//   CHAINS      how many sums an item keeps, so that no multiply-add waits for another
//   MULTIPLY    fma, or mad where the device would emulate that

kernel void nothing(global float* out) {
  if (get_global_id(0) > 0) out[0] = 0;
}

kernel void copy(global MOVED* restrict out, global const MOVED* restrict in, uint passes) {
  const size_t width = get_local_size(0);
  const size_t first = get_group_id(0) * width * passes + get_local_id(0);
  for (uint pass = 0; pass < passes; ++pass) out[first + pass * width] = in[first + pass * width];
}

// `passes` is even. The input is never negative, so nothing is stored.
kernel void read_all(global MOVED* restrict out, global const MOVED* restrict in, uint passes) {
  const size_t width = get_local_size(0);
  const size_t first = get_group_id(0) * width * passes + get_local_id(0);
  MOVED even = 0;
  MOVED odd = 0;
  for (uint pass = 0; pass < passes; pass += 2) {
    even += in[first + pass * width];
    odd += in[first + (pass + 1) * width];
  }
  if (any(even + odd < 0)) out[first] = even;
}

#define MULTIPLY_KERNEL(name, Vector)                                               \
  kernel void name(global Vector* out, global const float* in, uint steps) {        \
    const Vector factor = (Vector)(in[0]);                                          \
    Vector sums[CHAINS];                                                            \
    _Pragma("unroll") for (int at = 0; at < CHAINS; ++at) sums[at] =                \
        out[at + CHAINS * get_local_id(0)];                                         \
    for (uint step = 0; step < steps; step += 4) {                                  \
      _Pragma("unroll") for (int at = 0; at < 4 * CHAINS; ++at) sums[at % CHAINS] = \
          MULTIPLY(sums[at % CHAINS], factor, factor);                              \
    }                                                                               \
    _Pragma("unroll") for (int at = 1; at < CHAINS; ++at) sums[0] += sums[at];      \
    out[CHAINS * get_local_size(0) + get_global_id(0)] = sums[0];                   \
  }

MULTIPLY_KERNEL(multiply_singles, SINGLES)

#ifdef DOUBLES
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
MULTIPLY_KERNEL(multiply_doubles, DOUBLES)
#endif
