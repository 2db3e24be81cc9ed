// Declares units/mma.cl and units/wgmma.cl.
#include "templates/gemm/units.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "templates/attention/shares.hpp"
#include "templates/common/grid.hpp"
#include "templates/common/source.hpp"

namespace tilewright::kernels::attention {
namespace {

constexpr int64_t max_depth = 256;
/// A group's three tensor maps.
constexpr int64_t map_bytes = 3 * 128;

int64_t tile_bytes(int64_t lines, int64_t length) { return lines * round_up(length, 64) * 2; }

int64_t block_bytes(const Setting& s) {
  return tile_bytes(s["tile_k"], s["tile_d"]) + tile_bytes(s["tile_k"], s["tile_e"]);
}

/// What the two variants have in common. `own` are the parameters that only one has.
Variant units_variant(const std::string& name, const std::vector<Parameter>& own, int64_t fill) {
  Variant variant = units::common_variant(name);
  variant.source = kernel_source("attention/units/" + name + ".cl");
  // clang-format off
  variant.parameters = {
      // name, meaning, default, minimum, maximum, searched
      vector_width(8, {8}),
      {{"tile_d", "the most depth that the queries and keys may have", 128, 32, max_depth, {32, 64, 96, 128, 192, 256}}},
      {{"tile_e", "columns of a work-group", 128, 32, 256, {32, 64, 96, 128, 192, 256}}},
  };
  // clang-format on
  variant.parameters.insert(variant.parameters.end(), own.begin(), own.end());
  variant.parameters = with_key_split(std::move(variant.parameters), fill);
  variant.constraints = {
      {"vector_width must be 8", [](const Setting& s) { return s["vector_width"] == 8; }},
      {"tile_d and tile_e must be multiples of 32",
       [](const Setting& s) { return s["tile_d"] % 32 == 0 && s["tile_e"] % 32 == 0; }}};
  variant.requirements = {{"the matrix units take only float16 and bfloat16", [](const Setting& s) {
                             return s.problem.dtype == float16 || s.problem.dtype == bfloat16;
                           }}};
  variant.find_fault_at_sizes = [](const Setting& s) -> std::optional<std::string> {
    if (s.problem.sizes["depth"] <= s["tile_d"]) return std::nullopt;
    return fmt::format("a depth of {} exceeds tile_d, {}", s.problem.sizes["depth"], s["tile_d"]);
  };
  return variant;
}

/// The choices, with tiles that fit the depths. None where the portable variants are as fast.
std::vector<Parameters> fitted(std::vector<Parameters> choices, const Problem& problem) {
  const AttentionSizes extents = AttentionSizes::of(problem.sizes);
  if (extents.queries <= 2 || extents.depth > max_depth) return {};
  for (Parameters& each : choices) {
    each["tile_d"] = round_up(extents.depth, 32);
    each["tile_e"] = std::min<int64_t>(round_up(extents.value_depth, 32), 256);
  }
  return choices;
}

Tile mma_tile(const Setting& s) {
  return {16 * s["bands"] * s["warps"], s["tile_k"], s["tile_e"], 32 * s["warps"]};
}

std::vector<Parameters> mma_untuned(const DeviceInfo&, const Problem& problem) {
  if (problem.sizes["queries"] <= 32)
    return fitted({{{"warps", 2}, {"fill", 8}}, {{"warps", 2}, {"fill", 8}, {"tile_k", 32}}},
                  problem);
  const int64_t bands = problem.sizes["queries"] > 64 ? 2 : 1;
  return fitted({{{"bands", bands}, {"tile_k", 64}},
                 {{"bands", 1}, {"tile_k", 64}},
                 {{"bands", 1}, {"tile_k", 32}}},
                problem);
}

Tile wgmma_tile(const Setting& s) {
  return {64 * s["warpgroups"], s["tile_k"], s["tile_e"], 128 * s["warpgroups"]};
}

Footprint wgmma_footprint(const Setting& s) {
  const Tile tile = wgmma_tile(s);
  const int64_t spare = 1024 + map_bytes + 16 * (1 + 2 * s["stages"]);
  return {tile.group_size + 128,
          tile_bytes(tile.rows, s["tile_d"]) + s["stages"] * block_bytes(s) + spare,
          units::hopper_local_limit};
}

/// No warp waits for the others at a share's end, so split keys are merged by a second kernel.
Schedule wgmma_schedule(const Setting& s) {
  Schedule schedule = schedule_tile(s, wgmma_tile(s), false, map_bytes * s.device.compute_units);
  Launch& main = schedule.launches.front();
  main.arguments.push_back({Argument::index, main.groups});
  main.groups = std::min(main.groups, s.device.compute_units);
  main.group_size += 128;
  return schedule;
}

std::vector<Parameters> wgmma_untuned(const DeviceInfo&, const Problem& problem) {
  const AttentionSizes extents = AttentionSizes::of(problem.sizes);
  // At a small depth, weighing takes as long as multiplying, and a third warpgroup hides it.
  const bool wants_three = extents.value_depth <= 64 && extents.queries >= 2048;
  const int64_t warpgroups = wants_three ? 3 : extents.queries > 64 ? 2 : 1;
  std::vector<Parameters> choices;
  for (const int64_t keys : {128, 64}) {
    for (const int64_t stages : {3, 2}) {
      choices.push_back({{"warpgroups", warpgroups},
                         {"in_turns", warpgroups > 1},
                         {"tile_k", keys},
                         {"stages", stages}});
    }
  }
  return fitted(std::move(choices), problem);
}

}  // namespace

Variant mma() {
  // clang-format off
  Variant variant = units_variant("mma", {
      {{"tile_k", "keys of a block", 64, 32, 256, {32, 64, 128}}},
      {{"warps", "warps of a work-group", 4, 2, 8, {2, 4, 8}}},
      {{"bands", "sets of 16 queries that a warp has", 1, 1, 2, {1, 2}}},
  }, 2);
  // clang-format on
  variant.constraints.insert(
      variant.constraints.end(),
      {{"warps must be 2, 4 or 8, and tile_k a multiple of 32",
        [](const Setting& s) { return is_power_of_two(s["warps"]) && s["tile_k"] % 32 == 0; }},
       {"the scores and the sums must fit in registers",
        [](const Setting& s) { return s["bands"] * (s["tile_k"] + s["tile_e"]) / 2 <= 192; }}});
  variant.requirements.push_back({"mma needs an NVIDIA GPU from sm_80 on", [](const Setting& s) {
                                    return core::ptx_architecture(s.device) >= 80;
                                  }});
  variant.footprint = [](const Setting& s) {
    const Tile tile = mma_tile(s);
    return Footprint{tile.group_size, tile_bytes(tile.rows, s["tile_d"]) + block_bytes(s) + 256,
                     units::local_limit(s.device)};
  };
  variant.schedule = [](const Setting& s) { return schedule_tile(s, mma_tile(s)); };
  variant.untuned = mma_untuned;
  return variant;
}

Variant wgmma() {
  // clang-format off
  Variant variant = units_variant("wgmma", {
      {{"tile_k", "keys of a block", 128, 64, 256, {64, 128, 192}}},
      {{"warpgroups", "sets of four warps that multiply, each for 64 queries", 2, 1, 3, {1, 2, 3}}},
      {{"stages", "blocks kept in local memory", 2, 2, 8, {2, 3, 4}}},
      {{"in_turns", "1 makes the warpgroups start their products in turn", 0, 0, 1, {0, 1}}},
  }, 1);
  // clang-format on
  variant.probe = kernel_source("gemm/units/tma_probe.cl");
  variant.constraints.insert(
      variant.constraints.end(),
      {{"tile_k must be a multiple of 64", [](const Setting& s) { return s["tile_k"] % 64 == 0; }},
       {"in_turns needs several warpgroups",
        [](const Setting& s) { return s["in_turns"] == 0 || s["warpgroups"] > 1; }},
       {"the scores, the weights and the sums must fit in registers", [](const Setting& s) {
          return s["tile_k"] * 3 / 4 + s["tile_e"] / 2 <= (s["warpgroups"] == 3 ? 128 : 192);
        }}});
  units::require_hopper(variant);
  variant.footprint = wgmma_footprint;
  variant.schedule = wgmma_schedule;
  variant.untuned = wgmma_untuned;
  return variant;
}

}  // namespace tilewright::kernels::attention
