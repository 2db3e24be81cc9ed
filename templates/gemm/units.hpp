// What the declarations of the matrix-unit variants share. See units/ring.cl.
#pragma once

#include "templates/gemm/gemm.hpp"
#include "templates/gemm/shares.hpp"

namespace tilewright::kernels::units {

/// A slab is this deep, whatever the dtype.
constexpr int64_t line_bytes = 128;
constexpr int64_t chunk_bytes = 16;

inline int64_t element_bytes(const Problem& problem) { return size_of(problem.dtype); }
inline int64_t slab(const Problem& problem) { return line_bytes / element_bytes(problem); }
inline int64_t chunk(const Problem& problem) { return chunk_bytes / element_bytes(problem); }
inline bool is_split_in_three(const Problem& problem) {
  return problem.precision == Precision::tf32x3;
}

constexpr int64_t hopper_local_limit = 227 << 10;

/// What a kernel can have by declaring it, though the driver reports 48 KiB.
int64_t local_limit(const DeviceInfo& device);

/// `copies` of each of B's slabs are kept.
int64_t ring_bytes(const Setting& setting, const Tiling& tiling, AlongDepth along_depth,
                   int64_t copies = 1);

/// The items of a work-group that multiply, and those that only stage.
struct Roles {
  int64_t multipliers;
  int64_t producers;

  int64_t stagers() const { return producers > 0 ? producers : multipliers; }
  int64_t size() const { return multipliers + producers; }
};

/// Whether a group's `sums` registers fit, beside 32 others for each item, and 56 for a producer.
bool sums_fit(Roles roles, int64_t sums);

/// That the sums of one `wgmma`, as wide as the parameter `columns`, fit without moving registers.
Constraint instruction_fits(const char* columns, Roles (*roles)(const Setting&));

Tiling tiling_of(const Problem& problem, int64_t m, int64_t n, Roles roles);

/// All that the variants have in common.
Variant common_variant(const std::string& name);

/// The requirements of those that use Hopper's `wgmma`.
void require_hopper(Variant& variant);

}  // namespace tilewright::kernels::units
