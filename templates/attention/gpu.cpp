// Declares tiled.cl and decoding.cl.
#include <algorithm>

#include "templates/attention/shares.hpp"
#include "templates/common/grid.hpp"
#include "templates/common/source.hpp"

namespace tilewright::kernels::attention {
namespace {

/// Up to this many rows, a problem is bound by reading the keys and the values.
constexpr int64_t few_rows = 16;

/// Whether so many values leave an item registers for its addresses and operands.
bool fits_registers(const Setting& s, int64_t values) {
  return values * s.problem.value_bytes <= 144 * 4;
}

Tile tiled_tile(const Setting& s) {
  return {s["group_q"] * s["item_q"], s["group_k"] * s["item_k"], s["group_k"] * s["item_e"],
          s["group_q"] * s["group_k"]};
}

Footprint tiled_footprint(const Setting& s) {
  const Tile tile = tiled_tile(s);
  const int64_t pitch = s["slab"] + s["vector_width"];
  const int64_t stage = tile.rows * pitch + std::max(tile.keys * pitch, s["slab"] * tile.columns);
  return {tile.group_size, 2 * stage * s.problem.value_bytes + 64};
}

std::vector<Parameters> tiled_untuned(const DeviceInfo& device, const Problem& problem) {
  const AttentionSizes extents = AttentionSizes::of(problem.sizes);
  const int64_t columns = std::clamp<int64_t>(ceil_power_of_two(extents.value_depth), 32, 256);
  std::vector<Parameters> choices;
  const auto add = [&](int64_t group_q, int64_t group_k, int64_t item_q, int64_t item_k) {
    choices.push_back({{"vector_width", 16 / problem.value_bytes},
                       {"group_q", group_q},
                       {"group_k", group_k},
                       {"item_q", item_q},
                       {"item_k", item_k},
                       {"item_e", std::max<int64_t>(columns / group_k, 4)}});
  };
  // Only NVIDIA's GPUs are known to have the registers for eight rows.
  if (device.has_ptx && extents.queries > 64) {
    columns <= 64 ? add(16, 8, 8, 8) : add(16, 16, 8, 4);
    choices.back()["unroll"] = 4;
  }
  const int64_t group_k = columns < 64 ? 8 : 16;
  for (const int64_t group_size : {256, 128}) {
    if (group_size == 256 && extents.queries <= 32) continue;
    for (const int64_t item_q : {4, 2}) add(group_size / group_k, group_k, item_q, 4);
  }
  choices.push_back(
      {{"vector_width", 2}, {"group_q", 4}, {"group_k", 8}, {"item_k", 2}, {"slab", 8}});
  return choices;
}

Tile decoding_tile(const Setting& s) {
  return {s["tile_q"], s["group_k"] * s["item_k"], s["group_e"] * s["vector_width"],
          s["group_k"] * s["group_e"]};
}

Footprint decoding_footprint(const Setting& s) {
  const Tile tile = decoding_tile(s);
  const int64_t values = tile.rows * tile.keys * ((s["group_e"] | 1) + 1);
  return {tile.group_size,
          values * s.problem.value_bytes + tile.group_size * partial_bytes(s) + 64};
}

/// The number of keys plays no part, so a cache that grows needs no further kernel.
std::vector<Parameters> decoding_untuned(const DeviceInfo& device, const Problem& problem) {
  const AttentionSizes extents = AttentionSizes::of(problem.sizes);
  if (extents.queries > few_rows) return {};
  const int64_t width = std::min<int64_t>(natural_width(device, problem), 8);
  const int64_t rows = std::min<int64_t>(ceil_power_of_two(extents.queries), 8);
  const int64_t team =
      std::clamp<int64_t>(ceil_power_of_two(ceil_div(extents.value_depth, width)), 4, 64);
  std::vector<Parameters> choices;
  for (const int64_t item_k : {8, 4, 2}) {
    if (item_k * rows > 32) continue;
    choices.push_back({{"vector_width", width},
                       {"tile_q", rows},
                       {"group_k", 128 / team},
                       {"group_e", team},
                       {"item_k", item_k}});
  }
  return choices;
}

}  // namespace

Variant tiled() {
  return {
      .name = "tiled",
      .source = kernel_source("attention/tiled.cl"),
      // clang-format off
      .parameters = with_key_split({
          // name, meaning, default, minimum, maximum, searched
          vector_width(4, {2, 4}),
          {{"group_q", "items of a work-group along the queries", 16, 1, 64, {4, 8, 16, 32}}},
          {{"group_k", "items of a work-group along the keys and the columns", 16, 1, 64, {4, 8, 16}}},
          {{"item_q", "queries of an item", 4, 1, 16, {2, 4, 6, 8}}},
          {{"item_k", "keys of an item in each block", 4, 1, 16, {2, 4, 8}}},
          {{"item_e", "columns of an item", 4, 1, 32, {4, 8, 12, 16}}},
          {{"slab", "depth, or keys, that pass through local memory at once", 16, 1, 128, {8, 16, 32}}},
          {{"unroll", "how many times the loop over a slab's packs is unrolled", 1, 1, 16, {1, 2, 4}}},
      }, 2),
      // clang-format on
      .constraints = {vector_width_exists(),
                      {"group_k and item_e must be multiples of vector_width",
                       [](const Setting& s) {
                         return s["group_k"] % s["vector_width"] == 0 &&
                                s["item_e"] % s["vector_width"] == 0;
                       }},
                      {"slab must be a multiple of group_k, and divide group_k * item_k",
                       [](const Setting& s) {
                         return s["slab"] % s["group_k"] == 0 &&
                                tiled_tile(s).keys % s["slab"] == 0;
                       }},
                      {"an item's scores and sums must fit in registers",
                       [](const Setting& s) {
                         return fits_registers(s, s["item_q"] * (s["item_k"] + s["item_e"] + 2));
                       }}},
      .footprint = tiled_footprint,
      .schedule = [](const Setting& s) { return schedule_tile(s, tiled_tile(s)); },
      .untuned = tiled_untuned,
  };
}

Variant decoding() {
  return {
      .name = "decoding",
      .source = kernel_source("attention/decoding.cl"),
      // clang-format off
      .parameters = with_key_split({
          // name, meaning, default, minimum, maximum, searched
          vector_width(4, {2, 4, 8}),
          {{"tile_q", "queries of a work-group", 1, 1, 16, {1, 2, 4, 8}}},
          {{"group_k", "teams of a work-group", 8, 1, 64, {2, 4, 8, 16, 32}}},
          {{"group_e", "items of a team, which read one key together", 16, 1, 128, {4, 8, 16, 32, 64}}},
          {{"item_k", "keys that a team has in flight", 4, 1, 16, {2, 4, 8, 16}}},
      }, 16),
      // clang-format on
      .constraints = {vector_width_exists(),
                      {"an item's products and sums must fit in registers",
                       [](const Setting& s) {
                         return fits_registers(s,
                                               s["tile_q"] * (s["item_k"] + s["vector_width"] + 2));
                       }}},
      .footprint = decoding_footprint,
      .schedule = [](const Setting& s) { return schedule_tile(s, decoding_tile(s)); },
      .untuned = decoding_untuned,
  };
}

}  // namespace tilewright::kernels::attention
