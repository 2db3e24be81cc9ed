// Makes a scan of segments an ordinary one, of pairs. See scan/operation.hpp.

#define value_t VECTOR(term_t, 2)
#define result_t value_t
#define ADDS_FLOATS 0
#define TOTALS_ONLY 0
#define FOLD(a, b) fold_pairs(ARGUMENTS, a, b)

INLINE value_t fold_pairs(PARAMETERS, value_t a, value_t b) {
  if (b.y != 0) return b;
  a.x = FOLD_TERMS(a.x, b.x);
  return a;
}

INLINE void input(PARAMETERS, index_t row, index_t column, int lanes, value_t* pairs) {
  term_t terms[WIDTH];
  is_head_t heads[WIDTH];
  term(ARGUMENTS, column, lanes, terms);
  is_head(ARGUMENTS, column, lanes, heads);
  EACH(lane, WIDTH) pairs[lane] = (value_t)(terms[lane], (term_t)heads[lane]);
}

INLINE void output(PARAMETERS, index_t batch, index_t row, index_t column, int lanes,
                   const value_t* pairs) {
  term_t sums[WIDTH];
  EACH(lane, WIDTH) sums[lane] = pairs[lane].x;
  store_sum(ARGUMENTS, column, lanes, sums);
}
