#include "templates/gemm/shares.hpp"

#include <algorithm>
#include <cmath>

#include "templates/common/grid.hpp"
#include "templates/common/split.hpp"

namespace tilewright::kernels {

namespace {

int64_t bytes_of(const Setting& s, const Tiling& tiling) {
  return tiling.m * tiling.n * s.problem.value_bytes;
}

/// Where a driver cuts long loops short, no work-item may take all of a long K.
int64_t fewest_ways(const Setting& s) {
  constexpr int64_t safe_depth = 512;
  if (!s.device.quirks.contains(core::Quirk::cuts_long_loops)) return 1;
  return ceil_div(s.problem.sizes["K"], safe_depth);
}

/// The ways that end a last, partly filled wave of `tiles` soonest.
int64_t ways_for_tail(int64_t tiles, int64_t wave, int64_t k, int64_t slab) {
  constexpr int64_t max_ways = 8;
  // Starting a tile, saving it or adding it up takes about as long as this many steps.
  const int64_t overhead = 3 * slab;
  const auto steps = [&](int64_t ways) {
    return ceil_div(tiles * ways, wave) * (k / ways + overhead) + (ways > 1 ? overhead * ways : 0);
  };
  int64_t best = 1;
  for (int64_t ways = 2; ways <= max_ways; ++ways) {
    if (steps(ways) < steps(best)) best = ways;
  }
  return best;
}

Shares share_out(const Setting& s, const Tiling& tiling) {
  const int64_t k = s.problem.sizes["K"];
  const int64_t tiles = count_tiles(s.problem.sizes, tiling);
  const int64_t wave = s["fill"] * s.device.compute_units;
  if (s["split_k"] > 0) return split_tiles(s, tiling, tiles, s["split_k"]);
  // Ways so short that saving the tile costs as much as computing it are not worth having.
  const int64_t worthwhile = std::min(wave / tiles, k / std::max<int64_t>(32, tiling.slab));
  const int64_t ways = std::max(worthwhile, fewest_ways(s));
  if (s["split_tail"] != 0 && wave > 0 && tiles % wave != 0 && ways <= 1)
    return split_tiles(s, tiling, tiles % wave, ways_for_tail(tiles % wave, wave, k, tiling.slab));
  return split_tiles(s, tiling, tiles, ways);
}

std::vector<double> effort(const Setting& s, const Tiling& tiling, const Shares& shares,
                           const Schedule& schedule) {
  const auto [m, n, k, batch] = product_sizes(s.problem.sizes);
  const auto rounds_of = [&](int64_t groups) {
    return static_cast<double>(ceil_div(groups, s.device.compute_units));
  };
  const double whole_rounds = rounds_of(shares.whole);
  const double split_rounds = rounds_of(shares.split * shares.ways);
  const auto whole_depth = static_cast<double>(round_up(k, tiling.slab));
  const auto split_depth = static_cast<double>(shares.way_depth);
  const double rounds = whole_rounds + split_rounds;
  const double steps = whole_rounds * whole_depth + split_rounds * split_depth;
  const auto ragged = [&](int64_t extent) { return extent % tiling.alignment != 0 ? 1.0 : 0.0; };
  const bool two_kernels = schedule.launches.size() > 1;
  return {1,
          shares.whole > 0 ? whole_depth : split_depth,
          rounds,
          steps,
          std::ceil(whole_rounds / 2) * whole_depth + std::ceil(split_rounds / 2) * split_depth,
          ragged(m) * steps,
          ragged(n) * steps,
          ragged(k) * steps,
          ragged(n) * rounds,
          static_cast<double>(batch * (m + n) * k),
          static_cast<double>(batch * m * n),
          static_cast<double>(schedule.workspace_bytes),
          two_kernels ? 1.0 : 0.0,
          two_kernels ? 0.0 : static_cast<double>(shares.ways - 1)};
}

}  // namespace

std::vector<Parameter> with_split_parameters(std::vector<Parameter> parameters, int64_t fill) {
  // clang-format off
  parameters.insert(parameters.end(), {
      // name, meaning, default, minimum, maximum, searched; compiled
      {{"split_k", "ways to split K; 0 leaves it to fill", 0, 0, 4096, {0}}, false},
      {{"fill", "work-groups for each compute unit that splitting K aims at",
        fill, 0, 1024, {0, 1, 2, 3, 4, 6, 8, 12}}, false},
      {{"split_tail", "1 also splits K for the tiles of a last, partly filled wave",
        0, 0, 1, {0, 1}}, false},
      {{"last_group_kib", "the most partial sums that are added without a second kernel",
        256, 0, 1 << 16, {64, 256, 1024}}, false},
  });
  // clang-format on
  return parameters;
}

int64_t count_tiles(const Sizes& sizes, const Tiling& tiling) {
  const auto [m, n, k, batch] = product_sizes(sizes);
  return ceil_div(m, tiling.m) * ceil_div(n, tiling.n) * batch;
}

Shares split_tiles(const Setting& s, const Tiling& tiling, int64_t split, int64_t wanted) {
  const int64_t k = s.problem.sizes["K"];
  wanted = affordable_ways(wanted, split * bytes_of(s, tiling) + tiling.own_bytes);
  const int64_t way_depth = round_up(ceil_div(k, wanted), tiling.slab);
  const int64_t ways = ceil_div(k, way_depth);
  if (ways == 1) split = 0;
  return {count_tiles(s.problem.sizes, tiling) - split, split, ways, way_depth};
}

Schedule schedule_shares(const Setting& s, const Tiling& tiling, const Shares& shares,
                         bool prefer_one_kernel) {
  const auto [m, n, k, batch] = product_sizes(s.problem.sizes);
  const auto [whole, split, ways, way_depth] = shares;
  const int64_t items = tiling.group_size;
  const int64_t team_size = std::min({floor_power_of_two(ways / 4), items & -items, int64_t{32}});
  const int64_t packs = tiling.m * tiling.n / s["vector_width"] / items;
  Schedule schedule = split_schedule(
      s, {split * tiling.counters, ways, split * bytes_of(s, tiling)},
      {"gemm", shares.count(), items + tiling.producers,
       indices({m, n, whole, split, ways, k, way_depth})},
      {"combine", split * packs * team_size, items, indices({m, n, whole, ways, team_size})},
      prefer_one_kernel);
  schedule.workspace_bytes += tiling.own_bytes;
  schedule.writes_early = whole > 0 && schedule.launches.size() > 1;
  return schedule;
}

Schedule schedule_tiles(const Setting& s, const Tiling& tiling) {
  const Shares shares = share_out(s, tiling);
  Schedule schedule = schedule_shares(
      s, tiling, shares, shares.ways * bytes_of(s, tiling) <= s["last_group_kib"] << 10);
  schedule.effort = effort(s, tiling, shares, schedule);
  return schedule;
}

double tile_work(const DeviceInfo& device, const Sizes& sizes, int64_t rows, int64_t columns,
                 int64_t fill, int64_t overhead) {
  const auto [m, n, k, batch] = product_sizes(sizes);
  const int64_t count = ceil_div(m, rows) * ceil_div(n, columns) * batch;
  const int64_t ways =
      std::max<int64_t>(std::min(fill * device.compute_units / count, k / overhead), 1);
  // Merging eight ways takes about as long as starting and finishing a tile.
  const int64_t steps = k / ways + overhead + overhead / 8 * std::min<int64_t>(ways - 1, 16);
  return static_cast<double>(ceil_div(count * ways, device.compute_units) * rows * columns * steps);
}

}  // namespace tilewright::kernels
