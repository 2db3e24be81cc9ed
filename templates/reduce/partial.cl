// A partial result of a reduction: a value and, for argmin and argmax, where it was found.
// `merge` is associative and commutative, but for rounding.

#include "common/kahan.cl"

#if FINDS_POSITION

typedef struct {
  VALUE_AND(index_t, position);
} partial_t;

INLINE partial_t found(value_t value, index_t position) {
  partial_t partial;
  partial.value = value;
  partial.position = position;
  return partial;
}

INLINE partial_t nothing(void) {
  return found(IDENTITY, sizeof(index_t) == 4 ? INT_MAX : LONG_MAX);
}

// NaN beats any number, and of equals the first wins.
INLINE partial_t merge(partial_t a, partial_t b) {
  const bool a_beats = FOLD(a.value, b.value) | ((a.value != a.value) & (b.value == b.value));
  const bool b_beats = FOLD(b.value, a.value) | ((b.value != b.value) & (a.value == a.value));
  const bool takes_b = b_beats | (!a_beats & (b.position < a.position));
  return found(takes_b ? b.value : a.value, takes_b ? b.position : a.position);
}

INLINE result_t result_of(partial_t partial) { return partial.position; }

#else

typedef value_t partial_t;
INLINE partial_t found(value_t value, index_t position) { return value; }
INLINE partial_t nothing(void) { return IDENTITY; }
INLINE partial_t merge(partial_t a, partial_t b) { return FOLD(a, b); }
INLINE result_t result_of(partial_t partial) { return partial; }

#endif

// Merges the pack at (row, column), lane by lane, into `partials`.
INLINE void take_along_row(PARAMETERS, index_t row, index_t column, int lanes,
                           partial_t* partials) {
  value_t pack[WIDTH];
  input(ARGUMENTS, row, column, lanes, pack);
  EACH(lane, WIDTH) {
    partials[lane] =
        merge(partials[lane], lane < lanes ? found(pack[lane], column + lane) : nothing());
  }
}

INLINE void take_down_columns(PARAMETERS, index_t row, index_t column, int lanes,
                              partial_t* partials) {
  value_t pack[WIDTH];
  input(ARGUMENTS, row, column, lanes, pack);
  EACH(lane, WIDTH) partials[lane] = merge(partials[lane], found(pack[lane], row));
}

// Merges a pack's lanes as a tree, which is how vector instructions do it.
INLINE partial_t merge_lanes(partial_t* partials) {
  EACH(level, 4)
    EACH(lane, 8) {
      const int half_width = WIDTH >> (level + 1);
      if (lane < half_width) partials[lane] = merge(partials[lane], partials[lane + half_width]);
    }
  return partials[0];
}

INLINE void emit_row(PARAMETERS, index_t row, partial_t partial) {
  result_t pack[WIDTH];
  EACH(lane, WIDTH) pack[lane] = result_of(partial);
  output(ARGUMENTS, 0, row, 0, 1, pack);
}

INLINE void emit_columns(PARAMETERS, index_t column, int lanes, const partial_t* partials) {
  result_t pack[WIDTH];
  EACH(lane, WIDTH) pack[lane] = result_of(partials[lane]);
  output(ARGUMENTS, 0, 0, column, lanes, pack);
}
