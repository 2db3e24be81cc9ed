// What the sorts share. Each of M rows of N keys is sorted by itself, in one pass or in an even
// number of them, which go back and forth between two buffers:
//
//   ports -> a -> b -> a -> ports
//
// So the first pass writes nothing that it reads, and b can be the memory of the result.

#define PASS_PARAMETERS                                                                        \
  index_t m, index_t n, index_t pass, index_t is_first, index_t is_last, global key_t *keys_a, \
      global key_t *keys_b, global value_t *values_a, global value_t *values_b
#define PASS ARGUMENTS, m, n, pass, is_first, is_last, keys_a, keys_b, values_a, values_b

#ifndef SPARE_KEYS
#define SPARE_KEYS keys_b
#endif
#ifndef SPARE_VALUES
#define SPARE_VALUES values_b
#endif

// Compiles a statement for both values of a flag, so that its loops do not test it.
#define SPECIALIZED(flag, statement) \
  if (flag) {                        \
    const index_t flag = 1;          \
    statement;                       \
  } else {                           \
    const index_t flag = 0;          \
    statement;                       \
  }

#define AS(type, bits) PASTE(as_, type)(bits)

// Defines `read_key` and `write_key`, or the same for values.
#define DEFINE_ACCESS(part, ENCODE, DECODE, b)                                            \
  INLINE part##_t read_##part(PARAMETERS, PASS_PARAMETERS, index_t row, index_t column) { \
    if (!is_first) return (pass % 2 == 1 ? part##s_a : b)[row * n + column];              \
    load_##part##_t loaded[1];                                                            \
    stored_##part##_t stored[1];                                                          \
    load_##part(ARGUMENTS, row, column, 1, loaded);                                       \
    ENCODE(1, stored, loaded);                                                            \
    return AS(part##_t, stored[0]);                                                       \
  }                                                                                       \
  INLINE void write_##part(PARAMETERS, PASS_PARAMETERS, index_t row, index_t column,      \
                           part##_t bits) {                                               \
    if (is_last) {                                                                        \
      const stored_##part##_t stored[1] = {AS(stored_##part##_t, bits)};                  \
      store_##part##_t result[1];                                                         \
      DECODE(1, result, stored);                                                          \
      store_##part(ARGUMENTS, row, column, 1, result);                                    \
    } else {                                                                              \
      (pass % 2 == 0 ? part##s_a : b)[row * n + column] = bits;                           \
    }                                                                                     \
  }

#if HAS_VALUES
DEFINE_ACCESS(value, ENCODE_VALUE, DECODE_VALUE, SPARE_VALUES)
#else
#define value_t uchar
INLINE value_t read_value(PARAMETERS, PASS_PARAMETERS, index_t row, index_t column) { return 0; }
INLINE void write_value(PARAMETERS, PASS_PARAMETERS, index_t row, index_t column, value_t bits) {}
#endif
DEFINE_ACCESS(key, ENCODE_KEY, DECODE_KEY, SPARE_KEYS)

// Two keys are compared by `goes_before` of their `ordinal`s.
#ifdef COMPARE

INLINE key_t ordinal(key_t key) { return key; }

INLINE bool goes_before(PARAMETERS, key_t a, key_t b) {
  const stored_key_t stored[2] = {AS(stored_key_t, a), AS(stored_key_t, b)};
  load_key_t keys[2];
  EACH(at, 2) DECODE_KEY(1, keys + at, stored + at);
  return COMPARE(keys[0], keys[1]);
}

#else

// An unsigned number with the key's place in the order. Both zeros share one, as do all NaNs.
INLINE key_t ordinal(key_t key) {
  const key_t sign = (key_t)1 << (KEY_BITS - 1);
  if (KEY_INFINITY != 0) {
    const key_t size = key & (sign - 1);
    key = size > KEY_INFINITY ? (key_t)-1 : key >= sign ? (key_t)(sign - size) : sign + size;
  } else if (KEY_IS_SIGNED) {
    key ^= sign;
  }
  return DESCENDS ? ~key : key;
}

INLINE bool goes_before(PARAMETERS, key_t a, key_t b) { return a < b; }

// The radix sorts take one byte in each pass. Keys of one byte have a second pass, which moves
// none.
#define DIGITS 256
INLINE uint digit_of(key_t key, index_t pass) {
  return KEY_BITS == 8 && pass > 0 ? 0 : (uint)(ordinal(key) >> 8 * pass) % DIGITS;
}

#endif
