// The partial results of a pass over a line (lib/codegen/passes.hpp). With ACROSS, the lines are
// columns, and each lane of a pack belongs to another. Else the lanes lie along one row.

// The lines that a pack touches, and how far it reaches along them.
#define RESULTS (ACROSS ? WIDTH : 1)
#define STEP (ACROSS ? 1 : WIDTH)
// A port's indices.
#define AT(line, along) (ACROSS ? (along) : (line)), (ACROSS ? (line) : (along))

#define EACH_TOTAL(lanes) \
  EACH(i, FOLDS)          \
    EACH(lane, lanes)

INLINE void clear(int pass, Totals* totals) {
  EACH_TOTAL(WIDTH) totals->of[i][lane] = identity(pass, i);
}

INLINE void merge(int pass, Totals* into, const Totals* from) {
  EACH_TOTAL(WIDTH) into->of[i][lane] = fold(pass, i, into->of[i][lane], from->of[i][lane]);
}

#if CRASHES_ON_LONG_LIMITS && TOTAL_BYTES == 8
#define EACH_LEVEL(level) ROLLED for (int level = 0; level < 4; ++level)
#else
#define EACH_LEVEL(level) EACH(level, 4)
#endif

// Leaves a row's total in the first lane. A tree is how vector instructions do it.
INLINE void merge_lanes(int pass, Totals* totals) {
  EACH_LEVEL(level) {
    const int half_width = STEP >> (level + 1);
    EACH_TOTAL(half_width) {
      total_t* const own = totals->of[i] + lane;
      own[0] = fold(pass, i, own[0], own[half_width]);
      own[half_width] = identity(pass, i);
    }
  }
}

// Visits a pack, of which the first `lanes` exist.
INLINE void find_terms(PARAMETERS, int pass, index_t line, index_t along, int lanes,
                       const Line* known, bool holds, Held* held, Totals* terms) {
  clear(pass, terms);
  sweep(ARGUMENTS, pass, AT(line, along), lanes, known, holds, held, terms);
  EACH_TOTAL(WIDTH) terms->of[i][lane] = lane < lanes ? terms->of[i][lane] : identity(pass, i);
}

INLINE void take(PARAMETERS, int pass, index_t line, index_t along, int lanes, const Line* known,
                 bool holds, Held* held, Totals* totals) {
  Totals terms;
  find_terms(ARGUMENTS, pass, line, along, lanes, known, holds, held, &terms);
  merge(pass, totals, &terms);
}

// Gathers many blocks of terms, as common/kahan.cl describes.
typedef struct {
  Totals settled, recent;
} Sum;

INLINE void start_sum(int pass, Sum* sum) {
  clear(pass, &sum->settled);
  clear(pass, &sum->recent);
}

// `turns` counts the blocks.
INLINE void add_block(int pass, Sum* sum, const Totals* block, uint turns) {
  merge(pass, &sum->recent, block);
  if (turns % 16 != 0) return;
  EACH_TOTAL(WIDTH) {
    const total_t before = sum->settled.of[i][lane], recent = sum->recent.of[i][lane];
    sum->settled.of[i][lane] = fold(pass, i, before, recent);
    sum->recent.of[i][lane] = lost(pass, i, before, recent, sum->settled.of[i][lane]);
  }
}

INLINE void finish_sum(int pass, const Sum* sum, Totals* into) {
  merge(pass, into, &sum->settled);
  merge(pass, into, &sum->recent);
}
