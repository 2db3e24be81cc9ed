// The kernels that surround a timing. No store in them ever happens; the compiler cannot tell.

// Keeps the queue busy with one item. Each step permutes the numbers other than 0.
kernel void spin(global uint* zeros, uint steps) {
  uint x = steps | 1;
  for (uint i = 0; i < steps; ++i) x = (x ^ (x >> 7)) * 40503;
  if (x == 0) *zeros = x;
}

// Fills the cache with lines of zeros. They are only read, so none has to be written back later.
kernel void evict(global uint4* zeros, uint passes) {
  const size_t width = get_local_size(0);
  const size_t first = get_group_id(0) * width * passes + get_local_id(0);
  uint4 bits = 0;
  for (uint pass = 0; pass < passes; ++pass) bits |= zeros[first + pass * width];
  if ((bits.x | bits.y | bits.z | bits.w) != 0) zeros[first] = bits;
}
