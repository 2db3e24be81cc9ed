// A scan that reads its input once. Each group takes one tile (scan/tile.cl), posts its total, and
// waits for what the tiles before it have posted. The last tile of each window posts the sum of all
// up to itself instead. With windows of four tiles:
//
//   tile      0   1   2   3      4   5   6   7          8
//   posts     a   b   c   abcd   e   f   g   abcdefgh   i
//                         \---------/
//                      what tile 6 waits for
//
// For a sum of floats, the last tile of a window also posts that sum's rounding error, which the
// last tile of the next window takes up (common/kahan.cl).
//
// A tile always adds the same posts in the same order, so the same input gives the same bits.
// Groups draw their tiles from a counter, and so wait only for groups that have started. That is
// safe only on a device where such groups keep running, and see each other's writes.
//
//   WINDOW   tiles in a window; the other parameters are in common/grid.cl

#include "scan/tile.cl"

// Each word of a post has 32 bits of the value, and a mark that it is there. It needs no fence.
#define WORDS CEIL_DIV((int)sizeof(value_t), 4)

typedef union {
  value_t value;
  uint words[WORDS];
} Post;

INLINE void post(volatile global ulong* posts, index_t tile, value_t value) {
  Post written = {0};
  written.value = value;
  EACH(word, WORDS) posts[tile * WORDS + word] = 1UL << 32 | written.words[word];
}

INLINE value_t await(volatile global const ulong* posts, index_t tile) {
  Post read;
  EACH(word, WORDS) {
    ulong found;
    do {
      found = posts[tile * WORDS + word];
    } while (found == 0);
    read.words[word] = found;
  }
  return read.value;
}

// The workspace holds the counter, the tiles' posts, and then the windows' errors.
KERNEL clear(KERNEL_PARAMETERS, global ulong* workspace, index_t words) {
  if (get_global_id(0) < words) workspace[get_global_id(0)] = 0;
}

// Rows of one tile need no workspace.
KERNEL scan(KERNEL_PARAMETERS, global ulong* workspace, index_t n, index_t tiles) {
  local value_t tree[TREE_SIZE(TILE_PACKS)];
  local value_t window[TREE_SIZE(WINDOW)];
  local value_t earlier_windows;
  local uint ticket;
  if (get_local_id(0) == 0)
    ticket = tiles > 1 ? atomic_inc((global uint*)workspace) : get_group_id(0);
  barrier(CLK_LOCAL_MEM_FENCE);
  const index_t row = ticket < tiles ? 0 : ticket / tiles;
  const index_t number = ticket - row * tiles;
  volatile global ulong* const posts = workspace + 1 + row * tiles * WORDS;

  Tile tile;
  const Sum total = open_tile(ARGUMENTS, &tile, tree, row, number * TILE_N, n);
  const bool speaks = get_local_id(0) == 0 && number < tiles - 1;
  const bool ends_window = number % WINDOW == WINDOW - 1;
  if (speaks && !ends_window) post(posts, number, total.value);

  const index_t first = number < WINDOW ? 0 : number / WINDOW * WINDOW - 1;
  // To settle, a tile keeps the sum of the earlier windows apart, and adds its error in its place.
  const bool settles = ADDS_FLOATS && ends_window && number >= WINDOW;
  const index_t own_error = get_num_groups(0) - row * tiles + ticket / WINDOW;
  ROLLED for (int i = get_local_id(0); i < number - first; i += GROUP_N) {
    window[NODE(i)] = await(posts, settles && i == 0 ? own_error - 1 : first + i);
  }
  // The posts that come late are the first and the last, so an item in the middle has time.
  if (settles && get_local_id(0) == GROUP_N / 2) earlier_windows = await(posts, first);
  const Sum recent = scan_tree(ARGUMENTS, window, WINDOW, number - first);
  value_t settled = settles ? earlier_windows : NOTHING_SETTLED;
  const Sum before = with_settled(settled, recent);
  if (speaks && ends_window) {
    value_t sum = add(ARGUMENTS, recent, total.value);
    settle(&settled, &sum);
    post(posts, number, ADDS_FLOATS ? settled : sum);
    if (ADDS_FLOATS) post(posts, own_error, sum);
  }
  emit_tile(ARGUMENTS, &tile, tree, join(ARGUMENTS, opening(ARGUMENTS), before));
}
