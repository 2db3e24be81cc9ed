// Declares units/mma.cl and units/wgmma.cl.
#include <algorithm>

#include "templates/common/grid.hpp"
#include "templates/gemm/gemm.hpp"
#include "templates/gemm/shares.hpp"

namespace tilewright::kernels {

namespace {

/// A slab is this deep, whatever the dtype.
constexpr int64_t line_bytes = 128;
constexpr int64_t chunk_bytes = 16;

int64_t element_bytes(const Problem& problem) { return size_of(problem.dtype); }
int64_t slab(const Problem& problem) { return line_bytes / element_bytes(problem); }
bool is_split_in_three(const Problem& problem) { return problem.precision == Precision::tf32x3; }

/// What a kernel can have by declaring it, though the driver reports 48 KiB.
int64_t local_limit(const DeviceInfo& device) {
  const int64_t architecture = core::ptx_architecture(device);
  if (architecture == 90 || architecture == 100) return 227 << 10;
  return (architecture == 80 || architecture == 87 ? 163 : 99) << 10;
}

/// `copies` of each of B's slabs are kept. The ring of slabs later holds the tile of results.
Footprint footprint(const Setting& s, AlongDepth along_depth, int64_t group_size, int64_t copies) {
  const auto lines = [&](int64_t tile, bool is_along) {
    return is_along ? tile : round_up(tile, slab(s.problem));
  };
  const int64_t ring =
      s["stages"] * line_bytes *
      (lines(s["tile_m"], along_depth.a) + copies * lines(s["tile_n"], along_depth.b));
  const int64_t results = s["tile_m"] * (s["tile_n"] + 8) * s.problem.value_bytes;
  constexpr int64_t slack = 1024 + 256;
  return {group_size, std::max(ring, results) + slack, local_limit(s.device)};
}

/// An untuned choice.
struct Tile {
  Parameters parameters;
  int64_t stagers;
  /// On a large product, relative to the variant's best.
  double speed;
};

/// Best first, each with as many stages as fit.
std::vector<Parameters> rank(std::vector<Tile> tiles, const DeviceInfo& device,
                             const Problem& problem) {
  const auto [m, n, k, batch] = problem.sizes;
  const bool is_ragged = (m | n | k) % (chunk_bytes / element_bytes(problem)) != 0;
  const auto cost = [&](const Tile& tile) {
    // Ragged slabs pass through registers, of which there are only so many.
    const int64_t staged =
        (tile.parameters.at("tile_m") + tile.parameters.at("tile_n")) * slab(problem);
    const double penalty = is_ragged && staged > 64 * tile.stagers ? 4 : 1;
    return penalty *
           tile_work(device, problem.sizes, tile.parameters.at("tile_m"),
                     tile.parameters.at("tile_n"), tile.parameters.at("fill"), 4 * slab(problem)) /
           tile.speed;
  };
  std::stable_sort(tiles.begin(), tiles.end(),
                   [&](const Tile& a, const Tile& b) { return cost(a) < cost(b); });
  std::vector<Parameters> choices;
  for (Tile& tile : tiles) {
    tile.parameters["vector_width"] = chunk_bytes / element_bytes(problem);
    tile.parameters["split_tail"] = 1;
    // Loads to registers pass through the level 1 cache, which has what local memory leaves.
    for (const int64_t stages : {element_bytes(problem) == 2 ? 4 : 3, 2}) {
      tile.parameters["stages"] = stages;
      choices.push_back(tile.parameters);
    }
  }
  return choices;
}

/// The items of a work-group that multiply, and those that only stage.
struct Crew {
  int64_t multipliers;
  int64_t producers;

  int64_t stagers() const { return producers > 0 ? producers : multipliers; }
  int64_t size() const { return multipliers + producers; }
};

Crew mma_crew(const Setting& s) { return {32 * s["warps_m"] * s["warps_n"], 0}; }
Crew wgmma_crew(const Setting& s) { return {128 * s["warpgroups"], 128 * s["producers"]}; }

/// Whether a group's `sums` registers fit, beside 32 others for each item, and 56 for a producer.
bool sums_fit(Crew crew, int64_t sums) {
  const int64_t all = (1 << 16) / crew.size() / 8 * 8 * crew.size();
  return sums <= 192 * crew.multipliers &&
         sums + 32 * crew.multipliers + 56 * crew.producers <= all;
}

/// All that the two variants have in common.
Variant units_variant(const std::string& name, Crew (*crew)(const Setting&)) {
  Variant variant;
  variant.name = name;
  variant.file = "gemm/units/" + name + ".cl";
  variant.probe = "gemm/units/" + name + "_probe.cl";
  variant.constraints = {
      vector_width_exists(),
      {"vector_width must be at most 8", [](const Setting& s) { return s["vector_width"] <= 8; }},
      {"the items that stage must be a power of two",
       [=](const Setting& s) { return is_power_of_two(crew(s).stagers()); }},
      {"an item can stage at most 512 bytes of a slab",
       [=](const Setting& s) {
         return (s["tile_m"] + s["tile_n"]) * line_bytes <= 512 * crew(s).stagers();
       }},
  };
  variant.requirements = {
      {"the matrix units take only floats, and float32 only at the precisions tf32 and tf32x3",
       [](const Setting& s) {
         return s.problem.dtype == float32 ? s.problem.precision != Precision::ieee
                                           : is_floating(s.problem.dtype);
       }}};
  variant.schedule = [=](const Setting& s) {
    return schedule_tiles(s, {s["tile_m"], s["tile_n"], slab(s.problem), crew(s).multipliers,
                              chunk_bytes / element_bytes(s.problem), crew(s).producers});
  };
  variant.macros = [](const Problem& problem) {
    return Parameters{{"ELEMENT_BYTES", element_bytes(problem)},
                      {"IS_BFLOAT16", problem.dtype == bfloat16},
                      {"SPLITS_IN_THREE", is_split_in_three(problem)}};
  };
  variant.factor_bytes = chunk_bytes;
  return variant;
}

std::vector<Parameters> untuned_mma(const DeviceInfo& device, const Problem& problem) {
  const auto tile = [](int64_t m, int64_t n, int64_t warps_m, int64_t warps_n, double speed) {
    return Tile{{{"tile_m", m},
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
  if (problem.sizes.m <= 32 || problem.sizes.n <= 16) return {};
  const auto tile = [](int64_t m, int64_t n, int64_t producers, double speed) {
    return Tile{{{"tile_m", m},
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
  Variant variant = units_variant("mma", mma_crew);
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
          return sums_fit(mma_crew(s), s["tile_m"] * s["tile_n"] * s.problem.value_bytes / 4);
        }}});
  variant.requirements.push_back({"mma needs an NVIDIA GPU from sm_80 on", [](const Setting& s) {
                                    return core::ptx_architecture(s.device) >= 80;
                                  }});
  variant.footprint = [=](const Setting& s) {
    return footprint(s, along_depth, mma_crew(s).size(), 1);
  };
  variant.untuned = untuned_mma;
  return variant;
}

Variant wgmma_gemm(AlongDepth along_depth) {
  Variant variant = units_variant("wgmma", wgmma_crew);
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
       {"one instruction's sums must fit in an even share of the registers",
        [](const Setting& s) { return (s["tile_n"] / 2 + 32) * wgmma_crew(s).size() <= 1 << 16; }},
       {"the tile's sums must fit in registers", [=](const Setting& s) {
          const int64_t of_a = s.problem.dtype == float32 ? slab(s.problem) : 0;
          return sums_fit(wgmma_crew(s), copies(s) * s["tile_m"] * (s["tile_n"] + of_a));
        }}});
  variant.requirements.insert(
      variant.requirements.end(),
      {{"wgmma needs an NVIDIA GPU of sm_90",
        [](const Setting& s) { return core::ptx_architecture(s.device) == 90; }},
       {"wgmma has no float64", [](const Setting& s) { return s.problem.dtype != float64; }}});
  variant.footprint = [=](const Setting& s) {
    return footprint(s, along_depth, wgmma_crew(s).size(), copies(s));
  };
  variant.untuned = untuned_wgmma;
  return variant;
}

}  // namespace tilewright::kernels
