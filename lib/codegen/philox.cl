// Philox 4x32-10 (Salmon, Moraes, Dror and Shaw, 2011). A key has one long sequence of 32-bit
// words, in which word number `place` is part `place % 4` of the block for the counter `place / 4`.

INLINE uint4 philox_block(ulong counter, ulong key) {
  uint4 block = (uint4)(counter, counter >> 32, 0, 0);
  uint low_key = key, high_key = key >> 32;
  EACH(round, 10) {
    const ulong first = (ulong)0xd2511f53 * block.x, second = (ulong)0xcd9e8d57 * block.z;
    block = (uint4)((second >> 32) ^ block.y ^ low_key, second, (first >> 32) ^ block.w ^ high_key,
                    first);
    low_key += 0x9e3779b9;
    high_key += 0xbb67ae85;
  }
  return block;
}

INLINE uint word_of(uint4 block, uint place) {
  return place & 2 ? (place & 1 ? block.w : block.z) : (place & 1 ? block.y : block.x);
}

// Neighbouring places in a pack share their blocks. The loop for any other pack has arrays of its
// own, so that the packs stay in registers.
#define PHILOX(words, places, keys)                                                              \
  {                                                                                              \
    bool in_blocks = places[0] % MIN(WIDTH, 4) == 0;                                             \
    EACH(lane, WIDTH) in_blocks &= (places[lane] == places[0] + lane) & (keys[lane] == keys[0]); \
    if (in_blocks) {                                                                             \
      EACH(part, CEIL_DIV(WIDTH, 4)) {                                                           \
        const uint4 block = philox_block(places[0] / 4 + part, keys[0]);                         \
        const uint first = places[0] % 4 & -MIN(WIDTH, 4);                                       \
        EACH(at, MIN(WIDTH, 4)) words[4 * part + at] = word_of(block, first | at);               \
      }                                                                                          \
    } else {                                                                                     \
      ulong wanted[WIDTH], own_keys[WIDTH];                                                      \
      EACH(lane, WIDTH) wanted[lane] = places[lane], own_keys[lane] = keys[lane];                \
      ROLLED for (int lane = 0; lane < WIDTH; ++lane) wanted[lane] =                             \
          word_of(philox_block(wanted[lane] / 4, own_keys[lane]), wanted[lane]);                 \
      EACH(lane, WIDTH) words[lane] = wanted[lane];                                              \
    }                                                                                            \
  }
