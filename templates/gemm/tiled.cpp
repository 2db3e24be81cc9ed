// Declares tiled.cl.
#include <algorithm>
#include <cmath>

#include "templates/common/grid.hpp"
#include "templates/common/source.hpp"
#include "templates/gemm/gemm.hpp"
#include "templates/gemm/shares.hpp"

namespace tilewright::kernels {
namespace {

int64_t group_size(const Setting& s) { return s["group_m"] * s["group_n"]; }
int64_t tile_m(const Setting& s) { return s["group_m"] * s["item_m"]; }
int64_t tile_n(const Setting& s) { return s["group_n"] * s["item_n"]; }

bool warps_tile_group(const Setting& s) {
  if (s["warp_n"] == 0) return true;
  const int64_t lanes_n = std::min(s["warp_n"], s["group_n"]);
  return s["group_n"] % lanes_n == 0 && s["group_m"] % std::min(32 / lanes_n, s["group_m"]) == 0;
}

/// The elements of both slabs that each item carries.
int64_t staged_per_item(const Setting& s) {
  const int64_t staged = (s["fetch_a"] == fetch_from_local ? tile_m(s) : 0) +
                         (s["fetch_b"] == fetch_from_local ? tile_n(s) : 0);
  return ceil_div(staged * s["slab"], group_size(s));
}

Footprint tiled_footprint(const Setting& s) {
  const int64_t width = s["vector_width"];
  const auto slabs = [&](const char* fetch, int64_t tile) {
    return s[fetch] == fetch_from_local ? s["stages"] * s["slab"] * (round_up(tile, width) + width)
                                        : width;
  };
  const int64_t values = std::max(slabs("fetch_a", tile_m(s)) + slabs("fetch_b", tile_n(s)) + width,
                                  group_size(s) * width);
  return {group_size(s), values * s.problem.value_bytes};
}

Schedule tiled_schedule(const Setting& s) {
  return schedule_tiles(s, {tile_m(s), tile_n(s), s["slab"], group_size(s), s["vector_width"]});
}

std::vector<Parameters> untuned(const DeviceInfo& device, const Problem& problem) {
  struct Tile {
    int64_t group_m, group_n, item_m, item_n;
    /// Its speed on a large product, relative to the first.
    double speed;
  };
  std::vector<Tile> tiles{{16, 8, 8, 16, 1},  {16, 8, 8, 8, 0.9}, {16, 8, 4, 8, 0.75},
                          {8, 16, 4, 8, 0.7}, {32, 4, 4, 8, 0.7}, {4, 16, 4, 4, 0.5},
                          {16, 4, 4, 4, 0.5}, {8, 8, 4, 4, 0.5}};
  // 128 sums in registers suit NVIDIA's 255; elsewhere they may spill.
  if (!device.has_ptx || problem.value_bytes > 4) tiles.erase(tiles.begin());
  const auto cost = [&](const Tile& tile) {
    return tile_work(device, problem.sizes, tile.group_m * tile.item_m, tile.group_n * tile.item_n,
                     2, 32) /
           tile.speed;
  };
  std::stable_sort(tiles.begin(), tiles.end(),
                   [&](const Tile& a, const Tile& b) { return cost(a) < cost(b); });

  const int64_t width = 16 / problem.value_bytes;
  std::vector<Parameters> choices;
  for (const Tile& tile : tiles) {
    for (const int64_t slab : {16, 8}) {
      choices.push_back({{"vector_width", width},
                         {"group_m", tile.group_m},
                         {"group_n", tile.group_n},
                         {"item_m", tile.item_m},
                         {"item_n", tile.item_n},
                         {"slab", slab}});
    }
  }
  for (const int64_t side : {4, 1}) {
    choices.push_back({{"vector_width", 1},
                       {"group_m", side},
                       {"group_n", side},
                       {"item_m", 4},
                       {"item_n", 4},
                       {"slab", 4},
                       {"fetch_a", fetch_from_global_strided},
                       {"fetch_b", fetch_from_global_strided}});
  }
  return choices;
}

std::vector<Parameter> parameters() {
  // clang-format off
  return {
      // name, meaning, default, minimum, maximum, searched; compiled
      vector_width(4, {1, 2, 4}),
      {{"group_m", "items of a work-group along M", 16, 1, 1024, {2, 4, 8, 16, 32}}},
      {{"group_n", "items of a work-group along N", 8, 1, 1024, {4, 8, 16, 32}}},
      {{"item_m", "rows of an item's tile", 8, 1, 32, {2, 4, 8, 12, 16}}},
      {{"item_n", "columns of an item's tile", 8, 1, 32, {2, 4, 8, 12, 16}}},
      {{"item_k", "steps along K that an item holds in registers", 1, 1, 16, {1}}},
      {{"slab", "steps along K that a group stages at once", 16, 1, 256, {8, 16, 32, 64}}},
      {{"unroll", "how many times the loop over a slab is unrolled", 16, 1, 64, {16, 32}}},
      {{"warp_n", "lanes of a warp along N; 0 for no warp shape", 8, 0, 32, {4, 8, 16}}},
      {{"stages", "slabs kept in local memory", 2, 1, 8, {1, 2, 3, 4}}},
      {{"asynchronous", "1 copies slabs straight to local memory", 0, 0, 1, {0, 1}}},
      {{"fetch_a", "the fetch policy of A", fetch_from_local, 0, 2, {0, 1}}},
      {{"fetch_b", "the fetch policy of B", fetch_from_local, 0, 2, {0, 1}}},
      {{"load_x", "items along memory while staging; 0 fits the slab", 0, 0, 1024, {0}}},
      {{"load_y", "items across memory while staging; 0 fits the slab", 0, 0, 1024, {0}}},
  };
  // clang-format on
}

std::vector<Constraint> constraints() {
  return {
      vector_width_exists(),
      {"item_n must be a multiple of vector_width",
       [](const Setting& s) { return s["item_n"] % s["vector_width"] == 0; }},
      {"slab must be a multiple of item_k",
       [](const Setting& s) { return s["slab"] % s["item_k"] == 0; }},
      {"stages must be at least 2 if asynchronous, and at most 2 if not",
       [](const Setting& s) {
         return s["asynchronous"] != 0 ? s["stages"] >= 2 : s["stages"] <= 2;
       }},
      {"item_m * item_n must be at most 256, to fit in registers",
       [](const Setting& s) { return s["item_m"] * s["item_n"] <= 256; }},
      {"item_m * item_n * min(slab, item_k * unroll) must be at most 4096, to compile in good time",
       [](const Setting& s) {
         return s["item_m"] * s["item_n"] * std::min(s["slab"], s["item_k"] * s["unroll"]) <= 4096;
       }},
      {"load_x * load_y must equal group_m * group_n, unless both are 0",
       [](const Setting& s) {
         return s["load_x"] + s["load_y"] == 0 || s["load_x"] * s["load_y"] == group_size(s);
       }},
      {"warps of warp_n lanes along N, and the rest of 32 along M, must divide the work-group",
       warps_tile_group},
      {"an item can stage at most 256 elements of a slab",
       [](const Setting& s) { return staged_per_item(s) <= 256; }},
  };
}

}  // namespace

Variant tiled_gemm() {
  return {"tiled",        kernel_source("gemm/tiled.cl"),
          false,          with_split_parameters(parameters(), 2),
          constraints(),  tiled_footprint,
          tiled_schedule, untuned};
}

}  // namespace tilewright::kernels
