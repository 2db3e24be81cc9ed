// A merge sort for GPUs. A work-group sorts a tile in local memory: each item sorts ITEM_N keys in
// registers, and then, round by round, finds its share of a merge of two runs and takes that.
//
//   item    0     1     2     3         GROUP_N = 4, ITEM_N = 2
//           c f | a h | b g | d e
//           a c   f h | b d   e g
//           a b   c d   e f   g h
//
// A row shorter than a tile gets a team of fewer items, so that a group sorts several. A longer one
// takes further passes, in which a group merges one tile of the result. Only the keys' ordinals and
// first places move within a tile. The keys and values are fetched from those places at the end.

#include "common/rolled.cl"
#include "sort/runs.cl"

#define KERNEL kernel __attribute__((reqd_work_group_size(GROUP_N, 1, 1))) void
#define TILE (GROUP_N * ITEM_N)
// Gaps keep the items' first keys in different banks. A merge looks a little past its runs.
#define SLOT(i) (ITEM_N % 2 == 1 ? (i) : (i) + ((uint)(i) >> 5))
#define SLOTS SLOT(TILE + 2 * ITEM_N)
#define IN_TILE(i) ordinals[SLOT((int)(i))]

// The ITEM_N keys that follow the first `taken` in the merge of two runs, and where they were.
INLINE void merge_share(PARAMETERS, local const key_t* ordinals, int start, int middle, int end,
                        int taken, key_t* held, int* sources) {
  int left;
  FIND_SPLIT(left, taken, IN_TILE)
  int right = middle + taken - (left - start);
  key_t of_left = IN_TILE(left), of_right = IN_TILE(right);
  EACH(j, ITEM_N) {
    const bool takes_right =
        right < end && (left >= middle || goes_before(ARGUMENTS, of_right, of_left));
    held[j] = takes_right ? of_right : of_left;
    sources[j] = takes_right ? right : left;
    const key_t next = IN_TILE(sources[j] + 1);
    of_left = takes_right ? of_left : next;
    of_right = takes_right ? next : of_right;
    left += !takes_right;
    right += takes_right;
  }
}

// By swapping neighbours, which keeps equal keys in order.
INLINE void sort_held(PARAMETERS, int count, key_t* held, int* sources) {
  EACH(round, ITEM_N) {
    EACH(pair, (ITEM_N - round % 2) / 2) {
      const int j = 2 * pair + round % 2;
      const key_t first = held[j], second = held[j + 1];
      const int source = sources[j];
      const bool swaps = j + 1 < count && goes_before(ARGUMENTS, second, first);
      held[j] = swaps ? second : first;
      held[j + 1] = swaps ? first : second;
      sources[j] = swaps ? sources[j + 1] : source;
      sources[j + 1] = swaps ? source : sources[j + 1];
    }
  }
}

// An item reads and writes the places `lane`, `lane + team`, ... of its team's run.
#define AT(j) (lane + (j)*team)
#define EACH_OWN(j) \
  EACH(j, ITEM_N)   \
    if (AT(j) < count)

// Moves an item's keys and values, from the columns `source(j)`. A row may be sorted in place.
#define MOVE_OWN(source)                                  \
  key_t keys[ITEM_N];                                     \
  value_t values[ITEM_N];                                 \
  EACH_OWN(j) {                                           \
    keys[j] = read_key(PASS, row, source(j));             \
    values[j] = read_value(PASS, row, source(j));         \
  }                                                       \
  barrier(CLK_GLOBAL_MEM_FENCE);                          \
  SPECIALIZED(                                            \
      is_last, EACH_OWN(j) {                              \
        write_key(PASS, row, first + AT(j), keys[j]);     \
        write_value(PASS, row, first + AT(j), values[j]); \
      })

// A team has 2^levels items.
KERNEL sort_runs(KERNEL_PARAMETERS, PASS_PARAMETERS, index_t levels) {
  local key_t ordinals[SLOTS];
  local ushort places[SLOTS];
  is_first = 1;
  const int team = 1 << levels, lane = get_local_id(0) & (team - 1), span = team * ITEM_N;
  const int base = (get_local_id(0) - lane) * ITEM_N, own = get_local_id(0) * ITEM_N;
  const index_t run = get_global_id(0) >> levels, runs = CEIL_DIV(n, span);
  const index_t row = runs == 1 ? run : run / runs, first = (run - row * runs) * span;
  const int count = row < m ? MIN(n - first, span) : 0, past = base + count;

  key_t held[ITEM_N];
  int sources[ITEM_N];
  EACH(j, ITEM_N) held[j] = AT(j) < count ? read_ordinal(PASS, row, first + AT(j)) : 0;
  EACH(j, ITEM_N) IN_TILE(base + AT(j)) = held[j];
  barrier(CLK_LOCAL_MEM_FENCE);
  EACH(j, ITEM_N) {
    held[j] = IN_TILE(own + j);
    sources[j] = lane * ITEM_N + j;
  }
  sort_held(ARGUMENTS, past - own, held, sources);

  ROLLED for (int items = 1;; items *= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    EACH(j, ITEM_N) {
      IN_TILE(own + j) = held[j];
      places[SLOT(own + j)] = sources[j];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (items == team) break;
    const int start = MIN(base + (lane & -2 * items) * ITEM_N, past);
    const int middle = MIN(start + items * ITEM_N, past), end = MIN(middle + items * ITEM_N, past);
    merge_share(ARGUMENTS, ordinals, start, middle, end, MIN(own, past) - start, held, sources);
    EACH(j, ITEM_N) sources[j] = places[SLOT(sources[j])];
  }
#define IN_RUN(j) (first + places[SLOT(base + AT(j))])
  MOVE_OWN(IN_RUN)
}

// For each tile of the result, the column of the first key that it takes from the left run.
KERNEL split_tiles(KERNEL_PARAMETERS, PASS_PARAMETERS, global index_t* splits, index_t length) {
  is_first = 0;
  const index_t tile = get_global_id(0), tiles = CEIL_DIV(n, TILE);
  const index_t row = tile / tiles, first = tile % tiles * TILE;
  if (row >= m) return;
  FIND_RUNS(first, length);
  index_t left;
  FIND_SPLIT(left, first - start, IN_ROW)
  splits[tile] = left;
}

KERNEL merge_tiles(KERNEL_PARAMETERS, PASS_PARAMETERS, global const index_t* splits,
                   index_t length) {
  local key_t ordinals[SLOTS];
  local ushort places[SLOTS];
  is_first = 0;
  const int team = GROUP_N, lane = get_local_id(0), own = lane * ITEM_N;
  const index_t tile = get_group_id(0), tiles = CEIL_DIV(n, TILE);
  const index_t row = tile / tiles, first = tile % tiles * TILE;
  FIND_RUNS(first, length);
  const int count = MIN(end - first, TILE);
  const index_t left = splits[tile], right = middle + first - left;
  // A functor that is no order can give splits that cross.
  const int lefts =
      clamp((first + count < end ? splits[tile + 1] : middle) - left, (index_t)0, (index_t)count);
#define COLUMN_OF(place) ((place) < lefts ? left + (place) : right + (place)-lefts)

  key_t held[ITEM_N];
  int sources[ITEM_N];
  EACH(j, ITEM_N) held[j] = AT(j) < count ? read_ordinal(PASS, row, COLUMN_OF(AT(j))) : 0;
  EACH(j, ITEM_N) IN_TILE(AT(j)) = held[j];
  barrier(CLK_LOCAL_MEM_FENCE);
  merge_share(ARGUMENTS, ordinals, 0, lefts, count, MIN(own, count), held, sources);
  EACH(j, ITEM_N) places[SLOT(own + j)] = sources[j];
  barrier(CLK_LOCAL_MEM_FENCE);
#define IN_RUNS(j) COLUMN_OF(places[SLOT(AT(j))])
  MOVE_OWN(IN_RUNS)
}
