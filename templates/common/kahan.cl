// Keeps the rounding error of a sum of floats from growing with its length. A loop adds its terms
// to `recent`, and now and then moves that into `settled`. What this move rounds away stays in
// `recent`, so this is Kahan's summation with a block of terms for each of his:
//
//   recent    a  ab  abc | e  ed  edf | ...      e is the error of settled + abc
//   settled              | abc        | abcdf
//
// Any other fold is all in `recent`, and compiles as if there were no `settled`.

#if ADDS_FLOATS

INLINE void settle(value_t* settled, value_t* recent) {
  const value_t sum = *settled + *recent;
  const value_t error = *recent - (sum - *settled);
  *settled = sum;
  // An infinite sum must not turn into NaN.
  *recent = error - error == 0 ? error : 0;
}

#define WHOLE(settled, recent) ((settled) + (recent))

#else

#define settle(settled, recent) ((void)0)
#define WHOLE(settled, recent) (recent)

#endif

// Whether a loop should settle after `turns` turns, to do so once in every `period`.
INLINE bool is_time_to_settle(uint turns, uint period) {
  return ADDS_FLOATS && turns % period == 0;
}
