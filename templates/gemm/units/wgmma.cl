// GEMM on the matrix units of NVIDIA's Hopper. Four warps issue `wgmma` together, for a band of 64
// rows. It reads both slabs from local memory by itself, while other warps, the producers, stage
// the next ones (units/pipeline.cl).
//
//                     B    +---- TILE_N ----+
//                     SLAB |                |
//          A               +----------------+
//          +- SLAB -+      +----------------+
//   TILE_M |        |      |  warpgroup 0   |      WARPGROUPS = 2
//          |        |      |  warpgroup 1   |
//          +--------+      +----------------+
//
// float32 has to be rounded, and the units can turn only 16-bit floats. So its B passes through the
// producers' registers, and its A through those of the warps that multiply, which is the least
// traffic in local memory.
//
//   PRODUCERS   sets of four warps that only stage
//
// The other parameters are in units/ring.cl.

#define GROUP_SIZE (128 * WARPGROUPS)
#define STAGERS (128 * PRODUCERS)
#define B_IS_TF32 (ELEMENT_BYTES == 4)
#define A_ROUTE AS_IT_IS
#define B_ROUTE (B_IS_TF32 ? AS_TF32 : AS_IT_IS)

#include "gemm/units/fragments.cl"
#include "gemm/units/pipeline.cl"

#define BANDS (TILE_M / WARPGROUPS / 64)
#define BAND_SUMS (TILE_N / 2)

#define SUM_REGISTERS \
  (BANDS * (BAND_SUMS + (B_IS_TF32 ? 4 * STEPS : 0)) * (SPLITS_IN_THREE ? 2 : 1) + 32)

typedef struct {
  float in_units[BANDS][BAND_SUMS];
  float outside[BANDS][BAND_SUMS];
} Sums;

#define EACH_SUM(band, at) \
  EACH(band, BANDS)        \
    EACH(at, BAND_SUMS)

INLINE uint band_row(int band) { return (item_id() / 128 * BANDS + band) * 64; }

INLINE int warp_row(int band) { return band_row(band) + item_id() / 32 % 4 * 16; }

INLINE void await_sums(Sums* sums) {
  AWAIT_PRODUCTS(0);
  EACH_SUM(band, at) PIN(sums->in_units[band][at]);
}

// `multiply_slab` leaves the units with IN_FLIGHT slabs still to finish.
#if B_IS_TF32

#define IN_FLIGHT 0

// `b` is the address of one part of B.
INLINE void start_product(Fragment a[STEPS][BANDS], bool a_low, uint b, bool adds, Sums* all) {
  EACH(step, STEPS)
    EACH(band, BANDS) {
      float* const sums = all->in_units[band];
      const uint* const part = a_low ? a[step][band].low : a[step][band].high;
      WGMMA_OF_FRAGMENT(TILE_N, KIND, part, describe(b) + b_offset(0, step * STEP) / 16,
                        (int)(adds || step > 0));
    }
}

INLINE void multiply_slab(local const uchar* stage, Sums* sums) {
  Fragment a[STEPS][BANDS];
  EACH(step, STEPS)
    EACH(band, BANDS) a[step][band] = prepare_fragment(true, stage, warp_row(band), step * STEP);
  EACH(step, STEPS)
    EACH(band, BANDS)
      EACH(quarter, 4) {
        PIN_BITS(a[step][band].high[quarter]);
        if (SPLITS_IN_THREE) PIN_BITS(a[step][band].low[quarter]);
      }
  const uint b = ADDRESS(stage) + a_stage_bytes;
  BEFORE_PRODUCTS();
  if (SPLITS_IN_THREE) {
    start_product(a, true, b, false, sums);
    start_product(a, false, b + b_slab_bytes, true, sums);
  }
  start_product(a, false, b, true, sums);
  CLOSE_PRODUCTS();
  await_sums(sums);
  // The units round their sums towards zero, so the long sum is kept outside them.
  if (SPLITS_IN_THREE) EACH_SUM(band, at) sums->outside[band][at] += sums->in_units[band][at];
}

#else

#define IN_FLIGHT 1

INLINE void multiply_slab(local const uchar* stage, Sums* all) {
  BEFORE_PRODUCTS();
  EACH(step, STEPS)
    EACH(band, BANDS) {
      float* const sums = all->in_units[band];
      const ulong a =
          describe(ADDRESS(stage) + band_row(band) * LINE_BYTES) + a_offset(0, step * STEP) / 16;
      const ulong b = describe(ADDRESS(stage) + a_stage_bytes) + b_offset(0, step * STEP) / 16;
      WGMMA(TILE_N, KIND, TURNINGS, a, b, 1);
    }
  CLOSE_PRODUCTS();
  AWAIT_PRODUCTS(1);
}

#endif

INLINE void produce(PARAMETERS, Readers* readers, index_t begin, Pipeline* pipeline) {
  pass_slab(ARGUMENTS, readers, begin, true, slabs_of(pipeline));
  ROLLED for (index_t start = begin; start < readers->end; start += SLAB) {
    await_vacant(pipeline);
    stage_slab(ARGUMENTS, readers, start, pipeline);
    advance(pipeline);
  }
  asm volatile("cp.async.wait_all;" ::: "memory");
}

INLINE void consume(index_t begin, index_t end, Pipeline* pipeline, Sums* sums) {
  int previous = -1;
  // A loop that might not run at all would make the assembler wait for each product by itself.
  ROLLED do {
    await_full(pipeline);
    multiply_slab(slabs_of(pipeline), sums);
    vacate(pipeline, IN_FLIGHT ? previous : pipeline->stage);
    previous = pipeline->stage;
    advance(pipeline);
  }
  while ((begin += SLAB) < end)
    ;
  await_sums(sums);
}

// Barriers do not wait for items that have left the kernel, as the producers will have.
INLINE bool multiply(PARAMETERS, Readers* readers, index_t begin, local uchar* ring) {
  Pipeline pipeline = open_pipeline(ring, ring + RING_BYTES);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) >= GROUP_SIZE) {
    GIVE_REGISTERS(SUM_REGISTERS);
    produce(ARGUMENTS, readers, begin, &pipeline);
    return false;
  }
  TAKE_REGISTERS(SUM_REGISTERS);
  Sums sums;
  EACH_SUM(band, at) {
    sums.in_units[band][at] = sums.outside[band][at] = 0;
    PIN(sums.in_units[band][at]);
  }
  consume(begin, readers->end, &pipeline, &sums);
  barrier(CLK_LOCAL_MEM_FENCE);
  EACH(band, BANDS) {
    const float* const blocks = SPLITS_IN_THREE ? sums.outside[band] : sums.in_units[band];
    EACH(j, TILE_N / 8) put_block((local float*)ring, warp_row(band), 8 * j, blocks + 4 * j);
  }
  return true;
}

#define RING_ALIGNMENT 1024
#define SPARE_BYTES BARRIER_BYTES

#include "gemm/units/kernel.cl"
