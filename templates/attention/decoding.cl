// Attention of a few rows, for GPUs. Its time is that of reading the keys and the values, so those
// go straight to registers. A team of items reads a key together, each item one pack of it:
//
//            +---- TILE_E ----+
//     TILE_K |  0   1   2   3 |  team 0      GROUP_K x GROUP_E = 2 x 4
//            |  4   5   6   7 |  team 1      ITEM_K = 2
//            |  0   1   2   3 |  team 0
//            |  4   5   6   7 |  team 1
//            +----------------+
//
//   GROUP_K x GROUP_E   the teams of a group, and the items of a team
//   ITEM_K              the keys of a block that a team reads
//   TILE_Q              the rows, which every item has
//
// The items' products are added in local memory. Each team then weighs the values of its own keys,
// and the teams merge their sums at the end.

#define GROUP_SIZE (GROUP_K * GROUP_E)
#define TILE_K (GROUP_K * ITEM_K)
#define TILE_E (GROUP_E * WIDTH)

#include "attention/shares.cl"

#include "common/rolled.cl"

#define SCORES (TILE_Q * TILE_K)
// An odd pitch puts the products of neighbouring scores in different banks.
#define PITCH (GROUP_E | 1)

INLINE int team_id(void) { return (uint)get_local_id(0) % GROUP_SIZE / GROUP_E; }
INLINE int member_id(void) { return (uint)get_local_id(0) % GROUP_E; }
INLINE int own_key(int j) { return j * GROUP_K + team_id(); }

// Rows and keys past the edge repeat the last one: with no branch in the way, the loads overlap.
INLINE void multiply_keys(PARAMETERS, Sizes sizes, Share share, index_t start,
                          local value_t* products) {
  value_t sums[TILE_Q][ITEM_K];
  EACH(i, TILE_Q)
    EACH(j, ITEM_K) sums[i][j] = 0;
  ROLLED for (index_t at = member_id() * WIDTH; at < sizes.depth; at += TILE_E) {
    const int lanes = LANES(at, sizes.depth);
    value_t k[ITEM_K][WIDTH];
    value_t q[TILE_Q][WIDTH];
    EACH(j, ITEM_K)
      load_k(ARGUMENTS, share.batch, MIN(start + own_key(j), sizes.keys - 1), at, lanes, k[j]);
    EACH(i, TILE_Q)
      load_q(ARGUMENTS, share.batch, MIN(share.row + i, sizes.rows - 1), at, lanes, q[i]);
    EACH(j, ITEM_K)
      EACH(lane, WIDTH)
        EACH(i, TILE_Q)
          sums[i][j] = lane < lanes ? MULTIPLY_ADD(q[i][lane], k[j][lane], sums[i][j]) : sums[i][j];
  }
  EACH(i, TILE_Q)
    EACH(j, ITEM_K) products[(i * TILE_K + own_key(j)) * PITCH + member_id()] = sums[i][j];
}

INLINE void add_up_scores(PARAMETERS, Sizes sizes, Share share, index_t start,
                          local const value_t* products, local value_t* scores) {
  ROLLED for (int at = get_local_id(0); at < SCORES; at += GROUP_SIZE) {
    value_t product = 0;
    EACH(member, GROUP_E) product += products[at * PITCH + member];
    const index_t row = share.row + at / TILE_K;
    scores[at] = score_of(ARGUMENTS, sizes, share.batch, row, start + at % TILE_K,
                          keys_seen(ARGUMENTS, sizes, row), product);
  }
}

INLINE void weigh_values(PARAMETERS, Sizes sizes, Share share, index_t start,
                         local const value_t* scores, Partial* own) {
  const index_t column = share.column + member_id() * WIDTH;
  if (column >= sizes.columns) return;
  value_t v[ITEM_K][WIDTH];
  EACH(j, ITEM_K) {
    load_v(ARGUMENTS, share.batch, MIN(start + own_key(j), sizes.keys - 1), column,
           LANES(column, sizes.columns), v[j]);
  }
  value_t bases[TILE_Q];
  EACH(i, TILE_Q) {
    value_t peak = own[i].peak;
    EACH(j, ITEM_K) peak = fmax(peak, scores[i * TILE_K + own_key(j)]);
    bases[i] = BASE_OF(peak);
    const value_t shrink = weight_of(own[i].peak - bases[i]);
    own[i].peak = peak;
    own[i].total *= shrink;
    EACH(lane, WIDTH) own[i].sums[lane] *= shrink;
  }
  EACH(j, ITEM_K) {
    EACH(lane, WIDTH) {
      // Read before the choice, or NVIDIA's compiler keeps `v` in memory.
      const value_t value = v[j][lane];
      v[j][lane] = start + own_key(j) < share.end ? value : 0;
    }
    EACH(i, TILE_Q) {
      const value_t weight = weight_of(scores[i * TILE_K + own_key(j)] - bases[i]);
      own[i].total += weight;
      EACH(lane, WIDTH) own[i].sums[lane] = MULTIPLY_ADD(weight, v[j][lane], own[i].sums[lane]);
    }
  }
}

KERNEL attention(KERNEL_PARAMETERS, WORK_PARAMETERS) {
  local value_t products[SCORES * PITCH];
  local value_t scores[SCORES];
  local Partial of_teams[GROUP_K][GROUP_E];
  local int verdict;
  const Work work = {WORK_ARGUMENTS};
  const Share share = share_of(ARGUMENTS, work, get_group_id(0));
  Partial own[TILE_Q];
  EACH(i, TILE_Q) clear(own + i);

  index_t start = share.begin;
  do {
    multiply_keys(ARGUMENTS, work.sizes, share, start, products);
    barrier(CLK_LOCAL_MEM_FENCE);
    add_up_scores(ARGUMENTS, work.sizes, share, start, products, scores);
    barrier(CLK_LOCAL_MEM_FENCE);
    weigh_values(ARGUMENTS, work.sizes, share, start, scores, own);
  } while ((start += TILE_K) < share.end);

  EACH(i, TILE_Q) {
    of_teams[team_id()][member_id()] = own[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (team_id() == 0) {
      ROLLED for (int team = 1; team < GROUP_K; ++team) merge(own + i, of_teams[team][member_id()]);
      finish(ARGUMENTS, work, share, i, member_id() * WIDTH, own[i]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  merge_ways_if_last(ARGUMENTS, work, share, &verdict);
}
