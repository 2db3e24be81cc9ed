// The kernels of the strided reductions. A team is the items of a group that share results.
// The file that includes this one defines:
//
//   RESULTS, TILE_RESULTS, RESULT_COUNT   results of an item, of a group, and in all
//   TEAM_SIZE, TEAM_STRIDE                a team's items, and the distance between their local ids
//   place_in_team(), result_in_tile(i)    where an item, and its i-th result, stand
//   gather(), emit()                      reduce an item's share of the input; store results

#include "common/split.cl"

// Leaves each team's results with its first item. `shared` is free again after a barrier.
INLINE void merge_team(partial_t* partials, local partial_t* shared) {
#if TEAM_SIZE > 1
  // Four ways at each level: barriers cost more than additions.
  local partial_t* const own = shared + get_local_id(0);
  const int place = place_in_team();
  EACH(level, 6) {
    const int size = CEIL_DIV(TEAM_SIZE, 1 << 2 * level);
    const int next = CEIL_DIV(size, 4);
    if (size == 1) break;
    if (place >= next && place < size)
      EACH(i, RESULTS) own[i * GROUP_SIZE] = partials[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    EACH(other, 3) {
      const int distance = (other + 1) * next;
      if (place < next && place + distance < size) {
        EACH(i, RESULTS)
          partials[i] = merge(partials[i], own[i * GROUP_SIZE + distance * TEAM_STRIDE]);
      }
    }
  }
#endif
}

// Merges the item's share of the ways from `first` to `end`. `saved` holds a tile's results from
// each way, one way after another.
INLINE void take_saved(global const partial_t* saved, index_t first, index_t end,
                       partial_t* partials) {
#pragma unroll 4
  for (index_t way = first + place_in_team(); way < end; way += TEAM_SIZE) {
    EACH(i, RESULTS)
      partials[i] = merge(partials[i], saved[way * TILE_RESULTS + result_in_tile(i)]);
  }
}

INLINE void gather_saved(global const partial_t* saved, index_t ways, partial_t* partials) {
  partial_t settled[RESULTS];
  EACH(i, RESULTS) partials[i] = settled[i] = nothing();
  // In stretches, since settling between the loads would keep them from being in flight together.
  index_t first = 0;
  do {
    const index_t end = ADDS_FLOATS ? MIN(first + 64 * TEAM_SIZE, ways) : ways;
    take_saved(saved, first, end, partials);
    EACH(i, RESULTS) settle(settled + i, partials + i);
    first = end;
  } while (first < ways);
  EACH(i, RESULTS) partials[i] = WHOLE(settled[i], partials[i]);
}

KERNEL reduce(KERNEL_PARAMETERS, global partial_t* workspace, global uint* counters, index_t m,
              index_t n, index_t tile_groups, index_t ways) {
  local partial_t shared[RESULTS * GROUP_SIZE];
  local int verdict;
  const index_t way = (index_t)get_group_id(0) / tile_groups;
  const index_t first_tile = (index_t)get_group_id(0) - way * tile_groups;

  ROLLED for (index_t tile = first_tile; tile * TILE_RESULTS < RESULT_COUNT; tile += tile_groups) {
    partial_t partials[RESULTS];
    gather(ARGUMENTS, m, n, tile * TILE_RESULTS, way, ways, partials);
    merge_team(partials, shared);

    bool complete = ways == 1;
    if (!complete) {
      global partial_t* const saved = workspace + tile * ways * TILE_RESULTS;
      if (place_in_team() == 0)
        EACH(i, RESULTS) saved[way * TILE_RESULTS + result_in_tile(i)] = partials[i];
#if GROUPS_SHARE_RESULTS
      complete = group_is_last(counters, tile, ways, &verdict);
      if (complete) {
        gather_saved(saved, ways, partials);
        merge_team(partials, shared);
      }
#endif
    }
    // Here, where the paths join: PoCL miscompiles divergent code after a conditional barrier.
    barrier(CLK_LOCAL_MEM_FENCE);
    if (complete && place_in_team() == 0)
      emit(ARGUMENTS, RESULT_COUNT, tile * TILE_RESULTS, partials);
  }
}

// One group for each tile.
KERNEL combine(KERNEL_PARAMETERS, global const partial_t* workspace, global uint* counters,
               index_t m, index_t n, index_t ways) {
  local partial_t shared[RESULTS * GROUP_SIZE];
  const index_t tile = get_group_id(0);
  partial_t partials[RESULTS];
  gather_saved(workspace + tile * ways * TILE_RESULTS, ways, partials);
  merge_team(partials, shared);
  if (place_in_team() == 0) emit(ARGUMENTS, RESULT_COUNT, tile * TILE_RESULTS, partials);
}
