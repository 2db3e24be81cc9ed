// The kernels of the contiguous reductions, in which items work alone.
// The file that includes this one defines:
//
//   RESULT_COUNT, WAYS                the results, and the chunks that share each
//   PART, WAY                         a Chunk's index along the results, and along the sum
//   reduce_chunk(), combine_chunk()   reduce the input; merge the ways' saved results

#include "common/split.cl"

KERNEL reduce(KERNEL_PARAMETERS, global partial_t* workspace, global uint* counters, index_t m,
              index_t n, index_t groups_n, index_t chunk_m, index_t chunk_n) {
  const Chunk chunk = own_chunk(m, n, groups_n, chunk_m, chunk_n);
  if (is_empty(chunk)) return;
  reduce_chunk(ARGUMENTS, chunk, WAYS > 1 ? workspace + chunk.WAY * RESULT_COUNT : 0);
#if GROUPS_SHARE_RESULTS
  if (counters && item_is_last(counters + chunk.PART, WAYS))
    combine_chunk(ARGUMENTS, chunk, workspace, RESULT_COUNT, WAYS);
#endif
}

// Launched as `reduce` is.
KERNEL combine(KERNEL_PARAMETERS, global const partial_t* workspace, global uint* counters,
               index_t m, index_t n, index_t groups_n, index_t chunk_m, index_t chunk_n) {
  const Chunk chunk = own_chunk(m, n, groups_n, chunk_m, chunk_n);
  if (chunk.WAY == 0) combine_chunk(ARGUMENTS, chunk, workspace, RESULT_COUNT, WAYS);
}
