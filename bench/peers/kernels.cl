// The yardsticks: plain kernels that the library's own are measured against.

#ifdef PER_ITEM
// Each group copies one contiguous block, in PER_ITEM passes of one float4 for each item:
//
//     | item 0 | item 1 | ... | item 0 | item 1 | ... |
//     |        pass 0         |        pass 1         |
//
// Wide groups suit a GPU. A group of one item walks through a chunk, which suits a CPU.
kernel void copy(global const float4* restrict in, global float4* restrict out) {
  const size_t width = get_local_size(0);
  const size_t first = get_group_id(0) * width * PER_ITEM + get_local_id(0);
  for (int pass = 0; pass < PER_ITEM; ++pass) out[first + pass * width] = in[first + pass * width];
}
#endif

// So little work that only its launch costs anything.
kernel void tiny(global const float* in, global float* out) {
  out[get_global_id(0)] += in[get_global_id(0)];
}

// Keeps a queue busy with one item, so that the device stays cool. Each step permutes the numbers
// other than 0, so the store never happens; the compiler cannot tell. cuda.cpp has the same in PTX.
kernel void block(global uint* unused, uint steps) {
  uint x = steps | 1;
  for (uint i = 0; i < steps; ++i) x = (x ^ (x >> 7)) * 40503;
  if (x == 0) *unused = x;
}
