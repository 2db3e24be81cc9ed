// Declares packed.cl and streamed.cl.
#include <algorithm>

#include "templates/attention/shares.hpp"
#include "templates/common/grid.hpp"
#include "templates/common/source.hpp"

namespace tilewright::kernels::attention {
namespace {

Schedule schedule_one_item(const Setting& s) {
  return schedule_tile(s, {s["tile_q"], s["tile_k"], s["tile_e"], 1});
}

int64_t register_lanes(const DeviceInfo& device, const Problem& problem) {
  return std::min<int64_t>(device.vector_bytes / problem.value_bytes, 16);
}

Footprint packed_footprint(const Setting& s) {
  const int64_t columns = round_up(s["tile_e"], s["item_k"]);
  const int64_t pitch = round_up(columns, s["vector_width"]) + s["vector_width"];
  const int64_t values =
      s["tile_q"] * (s["tile_e"] + 2 + columns) + s["tile_k"] * (s["item_q"] + 2 * pitch);
  return {1, values * s.problem.value_bytes};
}

std::vector<Parameters> packed_untuned(const DeviceInfo& device, const Problem& problem) {
  const AttentionSizes extents = AttentionSizes::of(problem.sizes);
  const int64_t width = register_lanes(device, problem);
  // With 64 bytes come 32 registers.
  const int64_t item_k = device.vector_bytes >= 64 ? 8 : 6;
  const int64_t deepest = std::max(extents.depth, extents.value_depth);
  std::vector<Parameters> choices;
  for (int64_t columns = std::clamp<int64_t>(ceil_power_of_two(deepest), 64, 256); columns >= 16;
       columns /= 2) {
    for (const auto& [rows, key_tiles] : {std::pair(128, 8), {64, 8}, {32, 2}}) {
      choices.push_back({{"vector_width", width},
                         {"item_q", 2 * width},
                         {"item_k", item_k},
                         {"tile_q", rows},
                         {"tile_k", key_tiles * item_k},
                         {"tile_e", columns}});
    }
  }
  return choices;
}

/// The number of keys plays no part, so a cache that grows needs no further kernel.
std::vector<Parameters> streamed_untuned(const DeviceInfo& device, const Problem& problem) {
  const int64_t rows = problem.sizes["queries"];
  const int64_t width = register_lanes(device, problem);
  // It also serves a device that has too little local memory for `packed`.
  if (rows > std::max<int64_t>(width / 2, 4) && device.local_memory >= 16 << 10) return {};
  return {{{"vector_width", width}, {"tile_q", std::min<int64_t>(ceil_power_of_two(rows), 8)}}};
}

}  // namespace

Variant packed() {
  return {
      .name = "packed",
      .source = kernel_source("attention/packed.cl"),
      .for_cpu = true,
      // clang-format off
      .parameters = with_key_split({
          // name, meaning, default, minimum, maximum, searched
          vector_width(8, {4, 8, 16}),
          {{"item_q", "queries of the register tile", 16, 1, 128, {8, 16, 32, 64}}},
          {{"item_k", "keys, or columns, of the register tile", 4, 1, 16, {4, 6, 8, 12}}},
          {{"tile_q", "queries of a work-group", 64, 1, 1024, {32, 64, 128, 256}}},
          {{"tile_k", "keys of a block", 48, 1, 1024, {32, 48, 64, 96, 128, 192}}},
          {{"tile_e", "columns of a work-group", 64, 1, 1024, {64, 128, 256}}},
      }, 1),
      // clang-format on
      .constraints = {vector_width_exists(),
                      {"item_q and tile_e must be multiples of vector_width",
                       [](const Setting& s) {
                         return s["item_q"] % s["vector_width"] == 0 &&
                                s["tile_e"] % s["vector_width"] == 0;
                       }},
                      {"tile_q must be a multiple of item_q, and tile_k of item_k",
                       [](const Setting& s) {
                         return s["tile_q"] % s["item_q"] == 0 && s["tile_k"] % s["item_k"] == 0;
                       }},
                      {"the register tile can hold at most 28 vectors",
                       [](const Setting& s) {
                         return s["item_q"] * s["item_k"] <= 28 * s["vector_width"];
                       }}},
      .footprint = packed_footprint,
      .schedule = schedule_one_item,
      .untuned = packed_untuned,
  };
}

Variant streamed() {
  return {
      .name = "streamed",
      .source = kernel_source("attention/streamed.cl"),
      .for_cpu = true,
      // clang-format off
      .parameters = with_key_split({
          // name, meaning, default, minimum, maximum, searched
          vector_width(8, {4, 8, 16}),
          {{"tile_q", "queries of a work-group", 1, 1, 16, {1, 2, 4, 8}}},
          {{"tile_k", "keys of a block", 64, 1, 256, {16, 64, 256}}},
          {{"tile_e", "columns of a work-group", 256, 1, 512, {256}}},
      }, 1),
      // clang-format on
      .constraints = {vector_width_exists(),
                      {"tile_k and tile_e must be multiples of vector_width",
                       [](const Setting& s) {
                         return s["tile_k"] % s["vector_width"] == 0 &&
                                s["tile_e"] % s["vector_width"] == 0;
                       }}},
      .footprint = [](const Setting&) { return Footprint{}; },
      .schedule = schedule_one_item,
      .untuned = streamed_untuned,
  };
}

}  // namespace tilewright::kernels::attention
