// How the GPU variants share a product out among work-groups. Each of the first `whole` tiles is
// one share. The rest, which would leave part of the device idle, are split along K into `ways`,
// and added up as common/split.cl says. With room for four groups at a time:
//
//   tiles    0 1 2 3   4 5 6 7   8 9 8 9        whole = 8, split = 2, ways = 2
//
// Groups side by side take the same way of different tiles, and so read the same slabs at once.
//
// The file that includes this one defines TILE_M, TILE_N, GROUP_SIZE and KERNEL; PACKS, the packs
// of results that an item stores; and PACK_ROW(item, pack) and PACK_COLUMN(item, pack).

// The workspace holds each way of each split tile as its items' packs, interleaved to coalesce.
#define TILE_PACKS (PACKS * GROUP_SIZE)

// Tiles are numbered down the columns of bands of rows, so that those which run at the same time
// read little of A and little of B.
#define BAND (TILE_N >= 2 * TILE_M ? 16 : 8)

typedef struct {
  uint tile, way;
  index_t begin, end;
} Share;

INLINE Share share_of(uint number, uint whole, uint split, index_t k, index_t way_depth) {
  Share share = {number, 0, 0, k};
  if (number >= whole) {
    share.tile = whole + (number - whole) % split;
    share.way = (number - whole) / split;
    share.begin = share.way * way_depth;
    share.end = MIN(share.begin + way_depth, k);
  }
  return share;
}

INLINE Corner corner_of_tile(uint tile, index_t m, index_t n) {
  const uint tiles_m = CEIL_DIV(m, TILE_M);
  const uint tiles_n = CEIL_DIV(n, TILE_N);
  const uint batch = tile < tiles_m * tiles_n ? 0 : tile / (tiles_m * tiles_n);
  tile -= batch * tiles_m * tiles_n;
  const uint top = tile / BAND < tiles_n ? 0 : tile / BAND / tiles_n * BAND;
  tile -= top * tiles_n;
  const uint height = MIN(tiles_m - top, BAND);
  const Corner corner = {batch, (index_t)(top + tile % height) * TILE_M,
                         (index_t)(tile / height) * TILE_N};
  return corner;
}

// The sum of up to `batch` of a pack's ways, from `first` on and `step` apart. Past the end it
// loads the last one again, since a branch would make each load wait for the one before.
INLINE vector_t sum_of_batch(global const vector_t* saved, uint first, uint step, uint ways,
                             int batch) {
  vector_t sum = 0;
  EACH(at, batch) {
    const uint way = first + at * step;
    const vector_t term = saved[MIN(way, ways - 1) * TILE_PACKS];
    sum += way < ways ? term : (vector_t)0;
  }
  return sum;
}

// Each pack of a split tile has a team of items, which share out its ways.
KERNEL combine(KERNEL_PARAMETERS, global const vector_t* workspace, global uint* counters,
               index_t m, index_t n, index_t whole, index_t ways, index_t team_size) {
  local vector_t shared[GROUP_SIZE];
  const uint teams = GROUP_SIZE / (uint)team_size;
  const uint place = (uint)get_local_id(0) / teams;
  const uint number = get_group_id(0) * teams + (uint)get_local_id(0) % teams;
  const uint part = number / TILE_PACKS;
  global const vector_t* saved = workspace + part * ways * TILE_PACKS + number % TILE_PACKS;
  vector_t sum = 0;
  ROLLED for (uint way = place; way < ways; way += 8 * team_size) sum +=
      sum_of_batch(saved, way, team_size, ways, 8);
  shared[get_local_id(0)] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (place == 0) {
    ROLLED for (uint first = 1; first < team_size; first += 8) {
      EACH(at, 8) {
        const vector_t term = shared[get_local_id(0) + MIN(first + at, team_size - 1) * teams];
        sum += first + at < team_size ? term : (vector_t)0;
      }
    }
    const uint item = number % GROUP_SIZE;
    const int pack = number % TILE_PACKS / GROUP_SIZE;
    value_t values[WIDTH];
    PUT(WIDTH, values, sum);
    emit(ARGUMENTS, corner_of_tile(whole + part, m, n), m, n, PACK_ROW(item, pack),
         PACK_COLUMN(item, pack), values);
  }
}
