#include "templates/attention/shares.hpp"

#include <algorithm>

#include "templates/common/split.hpp"

namespace tilewright::kernels::attention {
namespace {

/// A shorter way takes less time than merging it, or on a CPU, than waking a thread.
int64_t least_way_keys(const DeviceInfo& device) { return device.is_cpu ? 1024 : 128; }

}  // namespace

std::vector<Parameter> with_key_split(std::vector<Parameter> parameters, int64_t fill) {
  parameters.push_back(
      {{"split_k", "ways to split the keys; 0 leaves it to fill", 0, 0, 4096, {0}}, false});
  parameters.push_back(
      {{"fill", "work-groups wanted for each compute unit", fill, 0, 1024, {1, 2, 3, 4, 8, 16, 32}},
       false});
  return parameters;
}

int64_t partial_bytes(const Setting& s) { return (s["vector_width"] + 2) * s.problem.value_bytes; }

Schedule schedule_tile(const Setting& s, const Tile& tile, bool prefer_one_kernel,
                       int64_t own_bytes) {
  const AttentionSizes extents = AttentionSizes::of(s.problem.sizes);
  const int64_t units = s.device.compute_units;
  const int64_t tiles = extents.batch * ceil_div(extents.queries, tile.rows) *
                        ceil_div(extents.value_depth, tile.columns);
  const int64_t bytes_per_way =
      tiles * tile.rows * tile.columns / s["vector_width"] * partial_bytes(s);
  const int64_t worthwhile =
      std::min(s["fill"] * units / tiles, extents.keys / least_way_keys(s.device));
  const int64_t wanted =
      affordable_ways(s["split_k"] > 0 ? s["split_k"] : worthwhile, bytes_per_way + own_bytes);
  const int64_t way_keys = round_up(ceil_div(extents.keys, wanted), tile.keys);
  const int64_t ways = ceil_div(extents.keys, way_keys);

  std::vector<int64_t> arguments = extents.listed();
  arguments.insert(arguments.end(), {ways, way_keys});
  Schedule schedule =
      split_schedule(s, {tiles, ways, bytes_per_way},
                     {"attention", tiles * ways, tile.group_size, indices(arguments)},
                     {"combine", tiles, tile.group_size, indices(arguments)}, prefer_one_kernel);
  schedule.workspace_bytes += own_bytes;
  if (own_bytes > 0) schedule.launches.front().arguments.front() = {Argument::workspace, 1};

  const auto rounds = static_cast<double>(ceil_div(tiles * ways, units));
  const double walked = rounds * static_cast<double>(way_keys);
  const auto columns = static_cast<double>(std::min(extents.value_depth, tile.columns));
  schedule.effort = {1, rounds, walked, walked * static_cast<double>(extents.depth),
                     walked * columns,
                     // A group that is alone on its compute unit waits for each of its loads.
                     static_cast<double>(way_keys), static_cast<double>(ways - 1)};
  return schedule;
}

}  // namespace tilewright::kernels::attention
