// What the scans share. Each row of N columns is scanned by itself.
//
// A user's operator is only associative, and has no identity. So operands keep their order
// everywhere, a sum may be empty, and FOLD never sees anything but elements and their sums.

#include "common/grid.cl"
#include "common/kahan.cl"

typedef struct {
  VALUE_AND(int, exists);
} Sum;

INLINE Sum sum_if(bool exists, value_t value) {
  Sum sum;
  sum.value = value;
  sum.exists = exists;
  return sum;
}

INLINE Sum empty_sum(void) { return sum_if(false, 0); }

INLINE value_t add(PARAMETERS, Sum sum, value_t next) {
  return sum.exists ? FOLD(sum.value, next) : next;
}

INLINE Sum join(PARAMETERS, Sum a, Sum b) {
  // Field by field, since NVIDIA's compiler would choose between structs in memory.
  return sum_if(a.exists | b.exists, b.exists ? add(ARGUMENTS, a, b.value) : a.value);
}

// What a settled sum (common/kahan.cl) starts from. Adding +0 would turn a sum of -0 into +0.
#define NOTHING_SETTLED (-(value_t)0)

INLINE Sum with_settled(value_t settled, Sum recent) {
  return sum_if(recent.exists, WHOLE(settled, recent.value));
}

// What comes before a row's first element.
INLINE Sum opening(PARAMETERS) {
#ifdef FIRST_RESULT
  return sum_if(true, FIRST_RESULT);
#else
  return empty_sum();
#endif
}

// Turns a pack into its running sums. Lanes past `lanes` repeat the total.
INLINE void scan_pack(PARAMETERS, int lanes, value_t* pack) {
  EACH(lane, WIDTH - 1)
    pack[lane + 1] = lane + 1 < lanes ? FOLD(pack[lane], pack[lane + 1]) : pack[lane];
}

// Stores the results of a scanned pack, given the sum of all before it.
INLINE void emit_pack(PARAMETERS, index_t row, index_t column, int lanes, Sum before,
                      const value_t* pack) {
  result_t results[WIDTH];
#ifdef FIRST_RESULT
  results[0] = before.value;
  EACH(lane, WIDTH - 1) results[lane + 1] = FOLD(before.value, pack[lane]);
#else
  EACH(lane, WIDTH) results[lane] = add(ARGUMENTS, before, pack[lane]);
#endif
  output(ARGUMENTS, 0, row, column, lanes, results);
}

INLINE void emit_total(PARAMETERS, index_t row, Sum total) {
  result_t results[WIDTH];
  EACH(lane, WIDTH) results[lane] = total.value;
  output(ARGUMENTS, 0, row, 0, 1, results);
}
