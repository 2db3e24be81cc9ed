// A work-group's scan of values in local memory. Each level holds the running sums of runs of
// RADIX nodes, and the level above starts from those runs' totals. With RADIX = 3:
//
//   abcdefg                        the root
//   abc abcdef abcdefg             level 1
//   a ab abc   d de def   g        level 0, which held a b c d e f g
//
// `capacity` is a constant of at most 65,536, and `count` is how many leaves are in use.

#define RADIX 16
#define MAX_LEVELS 4

#if SLOW_TO_COMPILE_BARRIERS
#define AROUND_BARRIER ROLLED
#else
#define AROUND_BARRIER _Pragma("unroll")
#endif

// A gap after each run puts the starts of runs in different banks.
#define NODE(i) ((i) + (i) / RADIX)
#define LEVEL_SIZE(nodes) (CEIL_DIV(nodes, RADIX) * (RADIX + 1))
#define TREE_SIZE(capacity) (LEVEL_SIZE(capacity) * 9 / 8 + MAX_LEVELS * (RADIX + 1))

INLINE int nodes_at(int level, int leaves) { return CEIL_DIV(leaves, 1 << 4 * level); }

INLINE int level_start(int level, int capacity) {
  int start = 0;
  EACH(below, MAX_LEVELS)
    if (below < level) start += LEVEL_SIZE(nodes_at(below, capacity));
  return start;
}

#define LEVELS(capacity) \
  (1 + ((capacity) > 1 << 4) + ((capacity) > 1 << 8) + ((capacity) > 1 << 12))

INLINE void scan_level(PARAMETERS, local value_t* tree, int capacity, int count, int level) {
  const int nodes = nodes_at(level, count);
  ROLLED for (int run = get_local_id(0); run * RADIX < nodes; run += GROUP_N) {
    local value_t* const first = tree + level_start(level, capacity) + run * (RADIX + 1);
    // All loads come first, so that none waits for a sum.
    value_t values[RADIX];
    EACH(i, RADIX) values[i] = first[i];
    value_t sum = values[0];
    EACH(i, RADIX - 1) {
      if (run * RADIX + i + 1 < nodes) sum = FOLD(sum, values[i + 1]);
      if (!TOTALS_ONLY) first[i + 1] = sum;
    }
    tree[level_start(level + 1, capacity) + NODE(run)] = sum;
  }
}

// Returns the sum of all leaves. The whole group must call it; the tree is in use until the next
// barrier.
INLINE Sum scan_tree(PARAMETERS, local value_t* tree, int capacity, int count) {
  AROUND_BARRIER for (int level = 0; level < LEVELS(capacity); ++level) {
    barrier(CLK_LOCAL_MEM_FENCE);
    scan_level(ARGUMENTS, tree, capacity, count, level);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  return sum_if(count > 0, tree[level_start(LEVELS(capacity), capacity)]);
}

// `sum`, followed by the leaves before this one.
INLINE Sum sum_before(PARAMETERS, local const value_t* tree, int capacity, uint leaf, Sum sum) {
  EACH(down, MAX_LEVELS) {
    const int level = MAX_LEVELS - 1 - down;
    if (level >= LEVELS(capacity)) continue;
    const uint node = leaf >> 4 * level;
    const uint place = level_start(level, capacity) + NODE(node);
    sum = join(ARGUMENTS, sum, sum_if(node % RADIX > 0, tree[place - (node % RADIX > 0)]));
  }
  return sum;
}
