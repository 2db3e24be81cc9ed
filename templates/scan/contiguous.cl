// The scan in which items work alone: for CPUs, and for rows that are short or lie across memory.
// A row is cut into ways. The totals come from smaller pieces, so that every core has some to add:
//
//            |     way 0     |     way 1     |
//   totals   |   a   |   b   |
//   scan       from nothing      from ab
//
// A task is one piece or way of one row. Neighbouring tasks are in neighbouring rows, and each
// item does `turns` of them. The parameters are in common/grid.cl.

#include "scan/sum.cl"

#define BLOCK (ITEM_N * WIDTH)
// The additions after which a sum is settled (common/kahan.cl).
#define PERIOD 128

// Adds neighbours in pairs, round after round. That keeps their order, and suits vector units.
INLINE value_t total_of_block(PARAMETERS, index_t row, index_t column) {
  value_t values[BLOCK];
  EACH(j, ITEM_N) input(ARGUMENTS, row, column + j * WIDTH, WIDTH, values + j * WIDTH);
  EACH(round, 7) {
    const int count = CEIL_DIV(BLOCK, 1 << round);
    EACH(i, CEIL_DIV(BLOCK, 2)) {
      if (2 * i < count)
        values[i] = 2 * i + 1 < count ? FOLD(values[2 * i], values[2 * i + 1]) : values[2 * i];
    }
  }
  return values[0];
}

#if IS_CPU

#define STREAMS 4

// `sum`, followed by STREAMS runs of `length` elements. They are read in turns, since a core then
// fetches ahead in all of them while it adds.
INLINE Sum add_streams(PARAMETERS, index_t row, index_t column, index_t length, Sum sum) {
  Sum totals[STREAMS];
  value_t settled[STREAMS];
  EACH(i, STREAMS) {
    totals[i] = empty_sum();
    settled[i] = NOTHING_SETTLED;
  }
  uint turns = 0;
  ROLLED for (index_t at = column; at < column + length; at += BLOCK) {
    ROLLED for (int i = 0; i < STREAMS; ++i) {
      const value_t next = total_of_block(ARGUMENTS, row, at + i * length);
      totals[i] = sum_if(true, add(ARGUMENTS, totals[i], next));
    }
    if (is_time_to_settle(++turns, PERIOD))
      EACH(i, STREAMS) settle(settled + i, &totals[i].value);
  }
  EACH(i, STREAMS) sum = join(ARGUMENTS, sum, with_settled(settled[i], totals[i]));
  return sum;
}

#endif

// `sum`, followed by the row's elements from `column` to `end`.
INLINE Sum add_stretch(PARAMETERS, index_t row, index_t column, index_t end, Sum sum) {
#if IS_CPU
  const index_t length = (end - column) / (STREAMS * BLOCK) * BLOCK;
  sum = add_streams(ARGUMENTS, row, column, length, sum);
  column += STREAMS * length;
#endif
  value_t settled = NOTHING_SETTLED;
  ROLLED for (uint turns = 1; column + BLOCK <= end; column += BLOCK, ++turns) {
    sum = sum_if(true, add(ARGUMENTS, sum, total_of_block(ARGUMENTS, row, column)));
    if (is_time_to_settle(turns, PERIOD)) settle(&settled, &sum.value);
  }
  ROLLED for (; column < end; column += WIDTH) {
    value_t pack[WIDTH];
    input(ARGUMENTS, row, column, lanes_before(end, column), pack);
    scan_pack(ARGUMENTS, lanes_before(end, column), pack);
    sum = sum_if(true, add(ARGUMENTS, sum, pack[WIDTH - 1]));
  }
  return with_settled(settled, sum);
}

// The same, and stores the results. Packs are scanned by themselves, so that only one addition
// for each has to wait for the one before. The results include `settled`; the sum does not.
INLINE Sum scan_packs(PARAMETERS, index_t row, index_t column, int packs, int lanes,
                      value_t settled, Sum sum) {
  value_t values[ITEM_N][WIDTH];
  EACH(j, ITEM_N)
    if (j < packs) input(ARGUMENTS, row, column + j * WIDTH, lanes, values[j]);
  EACH(j, ITEM_N) {
    if (j >= packs) continue;
    scan_pack(ARGUMENTS, lanes, values[j]);
    emit_pack(ARGUMENTS, row, column + j * WIDTH, lanes, with_settled(settled, sum), values[j]);
    sum = sum_if(true, add(ARGUMENTS, sum, values[j][WIDTH - 1]));
  }
  return sum;
}

INLINE void scan_stretch(PARAMETERS, index_t row, index_t column, index_t end, Sum sum) {
  value_t settled = NOTHING_SETTLED;
  ROLLED for (; column < end; column += WIDTH) {
    if (sum.exists) {
      ROLLED for (uint turns = 1; column + BLOCK <= end; column += BLOCK, ++turns) {
        sum = scan_packs(ARGUMENTS, row, column, ITEM_N, WIDTH, settled, sum_if(true, sum.value));
        if (is_time_to_settle(turns, PERIOD / ITEM_N)) settle(&settled, &sum.value);
      }
    }
    if (column < end)
      sum = scan_packs(ARGUMENTS, row, column, 1, lanes_before(end, column), settled, sum);
  }
}

#define EACH_TASK(task)                                \
  ROLLED for (index_t task = get_global_id(0) * turns; \
              task < MIN(((index_t)get_global_id(0) + 1) * turns, tasks); ++task)

KERNEL totals(KERNEL_PARAMETERS, global value_t* workspace, index_t m, index_t n, index_t tasks,
              index_t turns, index_t piece_length) {
  EACH_TASK(task) {
    const index_t start = task / m * piece_length;
    workspace[task] =
        add_stretch(ARGUMENTS, task % m, start, MIN(start + piece_length, n), empty_sum()).value;
  }
}

// For a total, there is one task for each row: to add all its pieces, and whatever they leave.
KERNEL scan(KERNEL_PARAMETERS, global const value_t* workspace, index_t m, index_t n, index_t tasks,
            index_t turns, index_t piece_length, index_t pieces) {
  EACH_TASK(task) {
    const index_t row = task % m;
    const index_t earlier = TOTALS_ONLY ? pieces : task / m * pieces;
    Sum sum = opening(ARGUMENTS);
    value_t settled = NOTHING_SETTLED;
    ROLLED for (index_t piece = 0; piece < earlier; ++piece) {
      sum = sum_if(true, add(ARGUMENTS, sum, workspace[piece * m + row]));
      if (is_time_to_settle(piece + 1, 32)) settle(&settled, &sum.value);
    }
    sum = with_settled(settled, sum);
    const index_t start = earlier * piece_length;
#if TOTALS_ONLY
    emit_total(ARGUMENTS, row, add_stretch(ARGUMENTS, row, start, n, sum));
#else
    scan_stretch(ARGUMENTS, row, start, MIN(start + pieces * piece_length, n), sum);
#endif
  }
}

#if IS_CPU && !TOTALS_ONLY

// As scan_packs for one element, with one addition fewer.
INLINE value_t scan_element(PARAMETERS, index_t row, index_t column, value_t settled, value_t sum) {
  value_t pack[WIDTH];
  input(ARGUMENTS, row, column, 1, pack);
  const value_t next = FOLD(sum, pack[0]);
#ifdef FIRST_RESULT
  const result_t result = WHOLE(settled, sum);
#else
  const result_t result = WHOLE(settled, next);
#endif
  result_t results[WIDTH];
  EACH(lane, WIDTH) results[lane] = result;
  output(ARGUMENTS, 0, row, column, 1, results);
  return next;
}

// For rows that lie across memory. A task is a band of up to MAX_BAND, which it scans side by side,
// so that it goes through memory in order.
KERNEL scan_bands(KERNEL_PARAMETERS, index_t m, index_t n, index_t tasks, index_t turns,
                  index_t band) {
  EACH_TASK(task) {
    const index_t first = task * band;
    const index_t rows = MIN(band, m - first);
    value_t sums[MAX_BAND], settled[MAX_BAND];
    for (index_t i = 0; i < rows; ++i) {
      settled[i] = NOTHING_SETTLED;
      sums[i] = scan_packs(ARGUMENTS, first + i, 0, 1, 1, settled[i], opening(ARGUMENTS)).value;
    }
    // Two columns at a time halve the trips to these arrays.
    index_t column = 1;
    for (; column + 1 < n; column += 2) {
      for (index_t i = 0; i < rows; ++i) {
        const value_t sum = scan_element(ARGUMENTS, first + i, column, settled[i], sums[i]);
        sums[i] = scan_element(ARGUMENTS, first + i, column + 1, settled[i], sum);
      }
      if (is_time_to_settle(column + 1, PERIOD))
        for (index_t i = 0; i < rows; ++i) settle(settled + i, sums + i);
    }
    if (column < n)
      for (index_t i = 0; i < rows; ++i)
        scan_element(ARGUMENTS, first + i, column, settled[i], sums[i]);
  }
}

#endif
