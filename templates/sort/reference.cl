// The plain definition of a stable sort. The first pass copies, and each later one merges runs that
// are twice as long: a key moves past those of the other run that go before it.

#include "common/reference.cl"
#include "sort/passes.cl"

KERNEL reference(KERNEL_PARAMETERS, PASS_PARAMETERS) {
  const index_t row = get_global_id(0) / n, column = get_global_id(0) % n;
  if (row >= m) return;
  const key_t key = read_key(PASS, row, column);
  index_t place = column;
  if (!is_first) {
    const long length = 1L << (pass - 1), run = column / length, other = (run ^ 1) * length;
    long low = other, high = min(other + length, (long)n);
    while (low < high) {
      const long probe = (low + high) / 2;
      const key_t theirs = ordinal(read_key(PASS, row, probe));
      const bool is_earlier = other < column ? !goes_before(ARGUMENTS, ordinal(key), theirs)
                                             : goes_before(ARGUMENTS, theirs, ordinal(key));
      low = is_earlier ? probe + 1 : low;
      high = is_earlier ? high : probe;
    }
    place = run / 2 * 2 * length + column % length + (low - other);
  }
  const value_t value = read_value(PASS, row, column);
  write_key(PASS, row, place, key);
  write_value(PASS, row, place, value);
}
