// The portable scan for GPUs. A row is cut into ways, and a group works through its way tile by
// tile (scan/tile.cl). No group waits for another, at the price of reading the input twice:
//
//            |   way 0   |   way 1   |   way 2   |
//   totals         a           b
//   scan      from nothing  from a      from ab
//
// Where only each row's total is wanted, the ways are added as in common/split.cl.

#include "common/split.cl"
#include "scan/tile.cl"

// `sum`, followed by the row's elements from `column` to `end`. With `emits`, stores their results.
INLINE Sum run_way(PARAMETERS, local value_t* tree, index_t row, index_t column, index_t end,
                   Sum sum, bool emits) {
  value_t settled = NOTHING_SETTLED;
  ROLLED for (; column < end; column += TILE_N) {
    Tile tile;
    const Sum total = open_tile(ARGUMENTS, &tile, tree, row, column, end);
    if (emits) emit_tile(ARGUMENTS, &tile, tree, with_settled(settled, sum));
    sum = join(ARGUMENTS, sum, total);
    settle(&settled, &sum.value);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  return with_settled(settled, sum);
}

// The sum of at most TILE_PACKS saved totals.
INLINE Sum sum_saved(PARAMETERS, local value_t* tree, global const value_t* saved, int count) {
  EACH(j, ITEM_N)
    if (LEAF(j) < count) tree[NODE(LEAF(j))] = saved[LEAF(j)];
  const Sum sum = scan_tree(ARGUMENTS, tree, TILE_PACKS, count);
  barrier(CLK_LOCAL_MEM_FENCE);
  return sum;
}

// One group for each of the `ways` that are saved, of each row.
KERNEL totals(KERNEL_PARAMETERS, global value_t* workspace, global uint* counters, index_t n,
              index_t ways, index_t way_length) {
  local value_t tree[TREE_SIZE(TILE_PACKS)];
  const index_t row = (index_t)get_group_id(0) / ways;
  const index_t start = ((index_t)get_group_id(0) - row * ways) * way_length;
  Sum sum = run_way(ARGUMENTS, tree, row, start, MIN(start + way_length, n), empty_sum(), false);
  if (workspace && get_local_id(0) == 0) workspace[get_group_id(0)] = sum.value;
#if TOTALS_ONLY
  bool complete = ways == 1;
#if GROUPS_SHARE_RESULTS
  local int verdict;
  const bool last = group_is_last(counters, row, ways, &verdict);
  // Every group goes through the barriers, though only the last has anything to add.
  const Sum all = sum_saved(ARGUMENTS, tree, workspace + row * ways, last ? ways : 0);
  if (last) sum.value = all.value;
  complete |= last;
#endif
  if (complete && get_local_id(0) == 0) emit_total(ARGUMENTS, row, sum);
#endif
}

#if TOTALS_ONLY

// One group for each row.
KERNEL combine(KERNEL_PARAMETERS, global const value_t* workspace, global uint* counters,
               index_t ways) {
  local value_t tree[TREE_SIZE(TILE_PACKS)];
  const Sum sum = sum_saved(ARGUMENTS, tree, workspace + get_group_id(0) * ways, ways);
  if (get_local_id(0) == 0) emit_total(ARGUMENTS, get_group_id(0), sum);
}

#else

// One group for each way of each row. The last way's total is not saved.
KERNEL scan(KERNEL_PARAMETERS, global const value_t* workspace, index_t n, index_t ways,
            index_t way_length) {
  local value_t tree[TREE_SIZE(TILE_PACKS)];
  // The input that `totals` read last is the likeliest to be still in the cache.
  const index_t number = get_num_groups(0) - 1 - get_group_id(0);
  const index_t row = number / ways;
  const index_t way = number - row * ways;
  const Sum before = sum_saved(ARGUMENTS, tree, workspace + row * (ways - 1), way);
  run_way(ARGUMENTS, tree, row, way * way_length, MIN((way + 1) * way_length, n),
          join(ARGUMENTS, opening(ARGUMENTS), before), true);
}

#endif
