// The kernel of the matrix-unit variants. After units/ring.cl, the file that includes this defines:
//
//   multiply(ARGUMENTS, readers, begin, ring)   leaves the tile's sums in place of the ring; false
//                                               for an item that has no further work
//   LAUNCHED_ITEMS                              all the items of a group
//   RING_ALIGNMENT, SPARE_BYTES                 what it needs of the ring, and just after it

#define PACKS (TILE_M * TILE_N / WIDTH / GROUP_SIZE)
#define PACK_ROW(item, pack) (((pack)*GROUP_SIZE + (item)) / (TILE_N / WIDTH))
#define PACK_COLUMN(item, pack) (((pack)*GROUP_SIZE + (item)) % (TILE_N / WIDTH) * WIDTH)

#include "gemm/shares.cl"

#define OWN_PACK(pack)           \
  ALIGNED(local, value_t, WIDTH, \
          results + PACK_ROW(item_id(), pack) * RESULT_PITCH + PACK_COLUMN(item_id(), pack))

// Replaces the item's packs by the sums of all ways.
INLINE void add_ways(global const vector_t* saved, index_t ways, local value_t* results) {
  // This many packs and ways at once, so that enough loads are in flight.
  enum { packs = MIN(PACKS & -PACKS, 4), batch = MIN(16 / packs, 8) };
  ROLLED for (int first = 0; first < PACKS; first += packs) {
    vector_t sums[packs];
    EACH(i, packs) sums[i] = 0;
    ROLLED for (uint way = 0; way < ways; way += batch) {
      EACH(i, packs) sums[i] += sum_of_batch(saved + (first + i) * GROUP_SIZE, way, 1, ways, batch);
    }
    EACH(i, packs) OWN_PACK(first + i) = sums[i];
  }
}

INLINE void emit_tile(PARAMETERS, Corner corner, index_t m, index_t n, local value_t* results) {
  value_t values[WIDTH];
  if (corner.row + TILE_M <= m && corner.column + TILE_N <= n) {
    // With no branch in the way, an epilogue's loads overlap.
#pragma unroll 4
    for (int pack = 0; pack < PACKS; ++pack) {
      PUT(WIDTH, values, OWN_PACK(pack));
      output(ARGUMENTS, corner.batch, corner.row + PACK_ROW(item_id(), pack),
             corner.column + PACK_COLUMN(item_id(), pack), WIDTH, values);
    }
    return;
  }
  ROLLED for (int pack = 0; pack < PACKS; ++pack) {
    PUT(WIDTH, values, OWN_PACK(pack));
    emit(ARGUMENTS, corner, m, n, PACK_ROW(item_id(), pack), PACK_COLUMN(item_id(), pack), values);
  }
}

kernel __attribute__((reqd_work_group_size(LAUNCHED_ITEMS, 1, 1))) void gemm(
    KERNEL_PARAMETERS, global vector_t* workspace, global uint* counters, index_t m, index_t n,
    index_t whole, index_t split, index_t ways, index_t k, index_t way_depth) {
  local uchar memory[RING_ALIGNMENT - 128 + RING_BYTES + SPARE_BYTES] __attribute__((aligned(128)));
  local int verdict;
  local uchar* const ring = memory + -ADDRESS(memory) % RING_ALIGNMENT;
  local value_t* const results = (local value_t*)ring;
  const Share share = share_of(get_group_id(0), whole, split, k, way_depth);
  const Corner corner = corner_of_tile(share.tile, m, n);

  Readers readers;
  open_readers(ARGUMENTS, &readers, corner, m, n, share.end);
  if (!multiply(ARGUMENTS, &readers, share.begin, ring)) return;
  barrier(CLK_LOCAL_MEM_FENCE);

  if (share.tile >= whole) {
    global vector_t* const saved = workspace + (share.tile - whole) * ways * TILE_PACKS + item_id();
#pragma unroll 4
    for (int pack = 0; pack < PACKS; ++pack)
      saved[share.way * TILE_PACKS + pack * GROUP_SIZE] = OWN_PACK(pack);
    if (!group_is_last(counters, share.tile - whole, ways, &verdict)) return;
    add_ways(saved, ways, results);
  }
  emit_tile(ARGUMENTS, corner, m, n, results);
}
