// Declares units/mma.cl and units/wgmma.cl.
#include <algorithm>

#include "templates/common/grid.hpp"
#include "templates/gemm/operation.hpp"
#include "templates/gemm/units.hpp"

namespace tilewright::kernels {

namespace {

using namespace units;

Tiling tiling_of(const Setting& s, Roles roles) {
  return units::tiling_of(s.problem, s["tile_m"], s["tile_n"], roles);
}

/// The ring of slabs later holds the tile of results.
Footprint footprint(const Setting& s, AlongDepth along_depth, Roles roles, int64_t copies) {
  const int64_t results = s["tile_m"] * (s["tile_n"] + 8) * s.problem.value_bytes;
  constexpr int64_t slack = 1024 + 256;
  return {roles.size(),
          std::max(ring_bytes(s, tiling_of(s, roles), along_depth, copies), results) + slack,
          local_limit(s.device)};
}

/// An untuned choice.
struct UntunedChoice {
  Parameters parameters;
  int64_t stagers;
  /// On a large product, relative to the variant's best.
  double speed;
};

/// Best first, each with as many stages as fit.
std::vector<Parameters> rank(std::vector<UntunedChoice> tiles, const DeviceInfo& device,
                             const Problem& problem) {
  const auto [m, n, k, batch] = product_sizes(problem.sizes);
  const bool is_ragged = (m | n | k) % chunk(problem) != 0;
  const auto cost = [&](const UntunedChoice& tile) {
    // Ragged slabs pass through registers, of which there are only so many.
    const int64_t staged =
        (tile.parameters.at("tile_m") + tile.parameters.at("tile_n")) * slab(problem);
    const double penalty = is_ragged && staged > 64 * tile.stagers ? 4 : 1;
    return penalty *
           tile_work(device, problem.sizes, tile.parameters.at("tile_m"),
                     tile.parameters.at("tile_n"), tile.parameters.at("fill"), 4 * slab(problem)) /
           tile.speed;
  };
  std::stable_sort(tiles.begin(), tiles.end(), [&](const UntunedChoice& a, const UntunedChoice& b) {
    return cost(a) < cost(b);
  });
  std::vector<Parameters> choices;
  for (UntunedChoice& tile : tiles) {
    tile.parameters["vector_width"] = chunk(problem);
    tile.parameters["split_tail"] = 1;
    if (computes_factor(problem)) {
      // Such a factor is only one slab ahead, so many groups must hide its latency.
      choices.push_back(tile.parameters);
      choices.back()["fill"] = 8;
      choices.back()["stages"] = 2;
      continue;
    }
    // Loads to registers pass through the level 1 cache, which has what local memory leaves.
    for (const int64_t stages : {element_bytes(problem) == 2 ? 4 : 3, 2}) {
      tile.parameters["stages"] = stages;
      choices.push_back(tile.parameters);
    }
  }
  return choices;
}

Roles mma_roles(const Setting& s) { return {32 * s["warps_m"] * s["warps_n"], 0}; }
Roles wgmma_roles(const Setting& s) { return {128 * s["warpgroups"], 128 * s["producers"]}; }

/// What these two have in common.
Variant staging_variant(const std::string& name, Roles (*roles)(const Setting&)) {
  Variant variant = common_variant(name);
  variant.constraints = {
      vector_width_exists(),
      {"vector_width must be at most 8", [](const Setting& s) { return s["vector_width"] <= 8; }},
      {"the items that stage must be a power of two",
       [=](const Setting& s) { return is_power_of_two(roles(s).stagers()); }},
      {"an item can stage at most 512 bytes of a slab",
       [=](const Setting& s) {
         return (s["tile_m"] + s["tile_n"]) * line_bytes <= 512 * roles(s).stagers();
       }},
  };
  variant.schedule = [=](const Setting& s) { return schedule_tiles(s, tiling_of(s, roles(s))); };
  return variant;
}

std::vector<Parameters> untuned_mma(const DeviceInfo& device, const Problem& problem) {
  const auto tile = [](int64_t m, int64_t n, int64_t warps_m, int64_t warps_n, double speed) {
    return UntunedChoice{{{"tile_m", m},
                          {"tile_n", n},
                          {"warps_m", warps_m},
                          {"warps_n", warps_n},
                          {"fill", m * n < 128 * 128 ? 2 : 1}},
                         32 * warps_m * warps_n,
                         speed};
  };
  return rank({tile(128, 128, 2, problem.dtype == float64 ? 4 : 2, 1),
               tile(128, 64, 2, 2, problem.dtype == float64 ? 1.08 : 0.9), tile(64, 64, 2, 2, 0.7),
               tile(32, 64, 2, 2, 0.45), tile(64, 32, 2, 2, 0.45), tile(32, 32, 2, 2, 0.3),
               tile(16, 64, 1, 4, 0.25), tile(64, 16, 4, 1, 0.25)},
              device, problem);
}

std::vector<Parameters> untuned_wgmma(const DeviceInfo& device, const Problem& problem) {
  // Its least tile is wasted on thinner products.
  if (problem.sizes["M"] <= 32 || problem.sizes["N"] <= 16 || computes_factor(problem)) return {};
  const auto tile = [](int64_t m, int64_t n, int64_t producers, double speed) {
    return UntunedChoice{{{"tile_m", m},
                          {"tile_n", n},
                          {"warpgroups", m == 64 ? 1 : 2},
                          {"producers", producers},
                          {"fill", m == 64 ? 2 : 1}},
                         128 * producers,
                         speed};
  };
  return rank({problem.dtype == float32 ? tile(256, 128, 1, 1) : tile(128, 256, 1, 1),
               tile(256, 128, 2, 0.9), tile(128, 128, 2, 0.75), tile(64, 128, 2, 0.55),
               tile(64, 64, 1, 0.4), tile(64, 32, 1, 0.25)},
              device, problem);
}

}  // namespace

Variant mma_gemm(AlongDepth along_depth) {
  Variant variant = staging_variant("mma", mma_roles);
  // clang-format off
  variant.parameters = with_split_parameters({
      // name, meaning, default, minimum, maximum, searched
      vector_width(4, {2, 4, 8}),
      {{"tile_m", "rows of a work-group's tile", 128, 16, 512, {16, 32, 64, 96, 128, 256}}},
      {{"tile_n", "columns of a work-group's tile", 128, 16, 512, {16, 32, 64, 96, 128, 256}}},
      {{"warps_m", "warps of a work-group along M", 2, 1, 16, {1, 2, 4}}},
      {{"warps_n", "warps of a work-group along N", 4, 1, 16, {1, 2, 4}}},
      {{"stages", "slabs kept in local memory", 3, 2, 12, {2, 3, 4, 6, 8}}},
  }, 1);
  // clang-format on
  variant.constraints.insert(
      variant.constraints.end(),
      {{"each warp's part of the tile must be a multiple of 16 by 16",
        [](const Setting& s) {
          return s["tile_m"] % (16 * s["warps_m"]) == 0 && s["tile_n"] % (16 * s["warps_n"]) == 0;
        }},
       {"the tile's sums must fit in registers", [](const Setting& s) {
          return sums_fit(mma_roles(s), s["tile_m"] * s["tile_n"] * s.problem.value_bytes / 4);
        }}});
  variant.requirements.push_back({"mma needs an NVIDIA GPU from sm_80 on", [](const Setting& s) {
                                    return core::ptx_architecture(s.device) >= 80;
                                  }});
  variant.footprint = [=](const Setting& s) { return footprint(s, along_depth, mma_roles(s), 1); };
  variant.untuned = untuned_mma;
  return variant;
}

Variant wgmma_gemm(AlongDepth along_depth) {
  Variant variant = staging_variant("wgmma", wgmma_roles);
  const auto copies = [](const Setting& s) { return is_split_in_three(s.problem) ? 2 : 1; };
  // clang-format off
  variant.parameters = with_split_parameters({
      // name, meaning, default, minimum, maximum, searched
      vector_width(4, {4, 8}),
      {{"tile_m", "rows of a work-group's tile", 128, 64, 512, {64, 128, 192, 256}}},
      {{"tile_n", "columns of a work-group's tile", 128, 32, 256, {32, 64, 96, 128, 160, 192, 224, 256}}},
      {{"warpgroups", "sets of four warps that multiply, along M", 2, 1, 4, {1, 2, 3, 4}}},
      {{"producers", "sets of four warps that stage", 1, 1, 4, {1, 2}}},
      {{"stages", "slabs kept in local memory", 3, 2, 12, {2, 3, 4, 5, 6, 8}}},
  }, 1);
  // clang-format on
  variant.constraints.insert(
      variant.constraints.end(),
      {{"each warpgroup's part of the tile must be a multiple of 64 by 32",
        [](const Setting& s) {
          return s["tile_m"] % (64 * s["warpgroups"]) == 0 && s["tile_n"] % 32 == 0;
        }},
       instruction_fits("tile_n", wgmma_roles),
       {"the tile's sums must fit in registers", [=](const Setting& s) {
          const int64_t of_a = s.problem.dtype == float32 ? slab(s.problem) : 0;
          return sums_fit(wgmma_roles(s), copies(s) * s["tile_m"] * (s["tile_n"] + of_a));
        }}});
  require_hopper(variant);
  variant.footprint = [=](const Setting& s) {
    return footprint(s, along_depth, wgmma_roles(s), copies(s));
  };
  variant.untuned = untuned_wgmma;
  return variant;
}

}  // namespace tilewright::kernels
