// Scheduling the variants in which a work-group computes a tile. See shares.cl.
#pragma once

#include "kernel/variant.hpp"
#include "templates/gemm/sizes.hpp"

namespace tilewright::kernels {

struct Tiling {
  int64_t m;
  int64_t n;
  /// The steps along K that are staged at once.
  int64_t slab;
  int64_t group_size;
  /// Extents that are not multiples of this take slower accesses.
  int64_t alignment;
  /// Items of the main kernel beyond `group_size`, which only stage.
  int64_t producers = 0;
  /// The counters that a split tile takes.
  int64_t counters = 1;
  /// The workspace that the variant adds for itself.
  int64_t own_bytes = 0;
};

/// `whole` tiles, and `split` ones in `ways` of `way_depth` steps.
struct Shares {
  int64_t whole;
  int64_t split;
  int64_t ways;
  int64_t way_depth;

  int64_t count() const { return whole + split * ways; }
};

/// Appends the parameters that say how K is split. `fill` is the default of that parameter.
std::vector<Parameter> with_split_parameters(std::vector<Parameter> parameters, int64_t fill);

int64_t count_tiles(const Sizes& sizes, const Tiling& tiling);

/// Splits the last `split` tiles into `wanted` ways, or as many as K and the workspace allow.
Shares split_tiles(const Setting& setting, const Tiling& tiling, int64_t split, int64_t wanted);

/// With a work-group for each share, and no effort.
Schedule schedule_shares(const Setting& setting, const Tiling& tiling, const Shares& shares,
                         bool prefer_one_kernel);

/// All of that, as the parameters of `with_split_parameters` say.
Schedule schedule_tiles(const Setting& setting, const Tiling& tiling);

/// For ranking untuned choices: the multiplications of the busiest compute unit, if `fill` groups
/// on each are aimed at and starting and finishing a tile costs `overhead` steps along K.
double tile_work(const DeviceInfo& device, const Sizes& sizes, int64_t rows, int64_t columns,
                 int64_t fill, int64_t overhead);

}  // namespace tilewright::kernels
