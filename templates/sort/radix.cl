// A radix sort for GPUs. Each pass orders the keys by one byte, from the lowest on. A row is cut
// into ways, each of a few tiles, and a pass has three kernels:
//
//   count     for each way: how often each digit occurs before each of its tiles, and in all
//   add_up    for each digit: how often it occurs before each way, and in the row
//   scatter   for each tile: orders it in local memory, and writes its keys out digit by digit
//
// Neighbouring tiles run at the same time and write next to each other, which memory is quickest
// at. In a tile, each team of items ranks a stretch of its own, one key of each item at a time:
//
//   item    0 1 0 1 0 1 | 2 3 2 3 2 3      TEAM = 2, ITEM_N = 3
//
// With VOTES, a team is a warp, which finds equal digits bit by bit. Without, each item sets its
// bit in the upper half of its digit's count.

#include "sort/passes.cl"

#define KERNEL kernel __attribute__((reqd_work_group_size(GROUP_N, 1, 1))) void
#define WAY_PARAMETERS \
  global uint *counts, global ushort *before_tiles, index_t tiles, index_t ways, index_t way_tiles
#define TILE (GROUP_N * ITEM_N)
#define TEAM (VOTES ? 32 : 16)
#define TEAMS (GROUP_N / TEAM)
// A row has counts for each way, and then its totals.
#define COUNT(way, digit) counts[(size_t)(row * (ways + 1) + (way)) * DIGITS + (digit)]

// The sum of the terms of the items before this one, among the first DIGITS. The whole group must
// call it, and pass a barrier before it does so again.
#define SUMS (DIGITS + DIGITS / 16)
INLINE uint sum_before(local uint* sums, uint term) {
  const uint item = get_local_id(0);
  if (item < DIGITS) sums[item + item / 16] = term;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (item < DIGITS / 16) {
    local uint* const run = sums + 17 * item;
    uint terms[16], sum = 0;
    EACH(i, 16) terms[i] = run[i];
    EACH(i, 16) {
      run[i] = sum;
      sum += terms[i];
    }
    run[16] = sum;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  uint sum = item < DIGITS ? sums[item + item / 16] : 0;
  EACH(run, DIGITS / 16 - 1) sum += run < item / 16 ? sums[17 * run + 16] : 0;
  return sum;
}

// Reads the columns `from`, `from + step`, ...
#define READ_ALL(elements, read, step)                \
  SPECIALIZED(is_first, EACH(j, ITEM_N) elements[j] = \
                            j * (step) < n - from ? read(PASS, row, from + j * (step)) : 0)

KERNEL count(KERNEL_PARAMETERS, PASS_PARAMETERS, WAY_PARAMETERS) {
  local uint totals[DIGITS];
  const int item = get_local_id(0);
  const index_t row = get_group_id(0) / ways, way = get_group_id(0) - row * ways;
  uint total = 0;
  if (item < DIGITS) totals[item] = 0;
  ROLLED for (index_t tile = way * way_tiles; tile < MIN((way + 1) * way_tiles, tiles); ++tile) {
    const index_t from = tile * TILE + item;
    key_t keys[ITEM_N];
    READ_ALL(keys, read_key, GROUP_N)
    if (item < DIGITS) (before_tiles + (size_t)(row * tiles + tile) * DIGITS)[item] = total;
    barrier(CLK_LOCAL_MEM_FENCE);
    EACH(j, ITEM_N)
      if (j * GROUP_N < n - from) atomic_inc(totals + digit_of(keys[j], pass));
    barrier(CLK_LOCAL_MEM_FENCE);
    total = totals[(uint)item % DIGITS];
  }
  // A single way's counts are the totals.
  if (item < DIGITS) COUNT(ways == 1 ? 1 : way, item) = total;
}

KERNEL add_up(KERNEL_PARAMETERS, PASS_PARAMETERS, WAY_PARAMETERS) {
  local uint sums[SUMS];
  const index_t row = get_group_id(0) / DIGITS, digit = get_group_id(0) % DIGITS;
  const index_t share = CEIL_DIV(ways, DIGITS), first = MIN((index_t)get_local_id(0) * share, ways);
  const index_t end = MIN(first + share, ways);
  uint total = 0;
  for (index_t way = first; way < end; ++way) total += COUNT(way, digit);
  uint sum = sum_before(sums, total);
  for (index_t way = first; way < end; ++way) {
    const uint own = COUNT(way, digit);
    COUNT(way, digit) = sum;
    sum += own;
  }
  if (get_local_id(0) == DIGITS - 1) COUNT(ways, digit) = sum;
}

INLINE void team_barrier(void) {
#if PTX_ARCHITECTURE >= 70
  asm volatile("bar.warp.sync 0xffffffff;" ::: "memory");
#else
  barrier(CLK_LOCAL_MEM_FENCE);
#endif
}

// How many keys with this digit the team has had before this item's. `tally` is its count of them.
INLINE uint rank_in_team(local uint* tally, uint digit) {
  const uint own = 1u << get_local_id(0) % TEAM;
#if VOTES
  uint peers = ~0u;
  EACH(bit, 8) {
    asm volatile(
        "{ .reg .pred is_set; .reg .b32 alike;"
        "  and.b32 alike, %1, %2; setp.ne.u32 is_set, alike, 0;"
        "  vote.sync.ballot.b32 alike, is_set, 0xffffffff;"
        "  @!is_set not.b32 alike, alike; and.b32 %0, %0, alike; }"
        : "+r"(peers)
        : "r"(digit), "r"(1 << bit));
  }
  const uint seen = *tally;
#else
  atomic_or(tally, own << 16);
  team_barrier();
  const uint peers = *tally >> 16, seen = *tally & 0xffff;
#endif
  const uint earlier = peers & (own - 1);
  team_barrier();
  if (earlier == 0) *tally = seen + popcount(peers);
  team_barrier();
  return seen + popcount(earlier);
}

#if SLOW_TO_COMPILE_BARRIERS
#define EACH_ROUND(j) ROLLED for (int j = 0; j < ITEM_N; ++j)
#else
#define EACH_ROUND(j) EACH(j, ITEM_N)
#endif

// An item writes every GROUP_N-th key of the ordered tile.
#define WRITE_ALL(write, element)                                          \
  SPECIALIZED(is_last, EACH(j, ITEM_N) if (j * GROUP_N < n - first - item) \
                           write(PASS, row, columns[j], element))

KERNEL scatter(KERNEL_PARAMETERS, PASS_PARAMETERS, WAY_PARAMETERS) {
  local union {
    uint tallies[TEAMS * DIGITS];
    key_t keys[TILE];
    value_t values[TILE];
  } staged;
  // For each digit, from a place in the ordered tile to a column.
  local uint shifts[DIGITS];
  local uint sums[SUMS];
  const int item = get_local_id(0), team = (uint)item / TEAM, lane = (uint)item % TEAM;
  const index_t row = get_group_id(0) / tiles, tile = get_group_id(0) - row * tiles;
  const index_t first = tile * TILE, from = first + team * TEAM * ITEM_N + lane;
  key_t keys[ITEM_N];
  READ_ALL(keys, read_key, TEAM)

  // The first DIGITS items each look after a digit.
  const uint own_digit = (uint)item % DIGITS;
  const uint in_earlier_ways = tile < way_tiles ? 0 : COUNT(tile / way_tiles, own_digit);
  const uint in_earlier_tiles = before_tiles[get_group_id(0) * DIGITS + own_digit];
  local uint* const tallies = staged.tallies + team * DIGITS;
  EACH(j, DIGITS / TEAM) (tallies + lane)[j * TEAM] = 0;
  const uint next = in_earlier_ways + in_earlier_tiles + sum_before(sums, COUNT(ways, own_digit));

  // Each is first a rank and a digit. What lies past the end goes last.
  uint places[ITEM_N];
  EACH_ROUND(j) {
    const uint digit = j * TEAM < n - from ? digit_of(keys[j], pass) : DIGITS - 1;
    places[j] = rank_in_team(tallies + digit, digit) * DIGITS + digit;
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  local uint* const of_digit = staged.tallies + own_digit;
  uint total = 0;
  if (item < DIGITS)
    EACH(other, TEAMS) total += of_digit[other * DIGITS];
  uint place = sum_before(sums, total);
  if (item < DIGITS) {
    shifts[item] = next - place;
    EACH(other, TEAMS) {
      const uint theirs = of_digit[other * DIGITS];
      of_digit[other * DIGITS] = place;
      place += theirs;
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  EACH(j, ITEM_N) places[j] = places[j] / DIGITS + tallies[places[j] % DIGITS];
  barrier(CLK_LOCAL_MEM_FENCE);
  EACH(j, ITEM_N) staged.keys[places[j]] = keys[j];

  value_t values[ITEM_N];
  READ_ALL(values, read_value, TEAM)
  barrier(CLK_LOCAL_MEM_FENCE);
  uint columns[ITEM_N];
  EACH(j, ITEM_N) {
    keys[j] = (staged.keys + item)[j * GROUP_N];
    columns[j] = shifts[digit_of(keys[j], pass)] + item + j * GROUP_N;
  }
  WRITE_ALL(write_key, keys[j])
#if HAS_VALUES
  barrier(CLK_LOCAL_MEM_FENCE);
  EACH(j, ITEM_N) staged.values[places[j]] = values[j];
  barrier(CLK_LOCAL_MEM_FENCE);
  WRITE_ALL(write_value, (staged.values + item)[j * GROUP_N])
#endif
}
