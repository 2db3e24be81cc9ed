// What the references share. Each of their items computes one result, or one row of results, with
// packs of one lane, and no local memory.

#define KERNEL kernel void

// Sums settle (common/kahan.cl) after every block of this many terms.
#define BLOCK 16

// Runs a statement for each `at` from 0 up to `count`, and `after_block` after each block.
#define IN_BLOCKS(at, count, statement, after_block)         \
  for (index_t first = 0; first < (count); first += BLOCK) { \
    EACH(within, BLOCK) {                                    \
      const index_t at = first + within;                     \
      if (at < (count)) statement;                           \
    }                                                        \
    after_block;                                             \
  }
