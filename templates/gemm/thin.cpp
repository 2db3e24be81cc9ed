// Declares units/thin.cl.
#include "templates/common/grid.hpp"
#include "templates/common/source.hpp"
#include "templates/gemm/gemm.hpp"

namespace tilewright::kernels {
namespace {

Schedule schedule_thin(const Setting& s) {
  const auto [m, n, k, batch] = product_sizes(s.problem.sizes);
  const int64_t tiles_m = ceil_div(m, s["tile_m"]);
  const int64_t tiles_n = ceil_div(n, s["tile_n"]);
  const int64_t tiles = batch * tiles_m * tiles_n;
  const auto depth =
      static_cast<double>(round_up(k, 4 * s["vector_width"] * s["unroll"] * s["warps"]));
  return {{{"multiply", tiles, 32 * s["warps"], indices({m, n, k, tiles_m, tiles_n})}},
          0,
          {1, depth, static_cast<double>(tiles), static_cast<double>(tiles) * depth}};
}

}  // namespace

Variant thin_gemm() {
  return {
      .name = "thin",
      .source = kernel_source("gemm/units/thin.cl"),
      // clang-format off
      .parameters = {
          // name, meaning, default, minimum, maximum, searched
          vector_width(16, {8, 16}),
          {{"tile_m", "rows of a work-group's tile", 8, 8, 32, {8, 16}}},
          {{"tile_n", "columns of a work-group's tile", 32, 16, 64, {16, 32, 64}}},
          {{"warps", "warps of a work-group, along K", 4, 1, 32, {2, 4, 8}}},
          {{"unroll", "packs of each line that a lane has in flight", 2, 1, 8, {1, 2, 4}}},
      },
      // clang-format on
      .constraints = {vector_width_exists(),
                      {"vector_width must be at least 4",
                       [](const Setting& s) { return s["vector_width"] >= 4; }},
                      {"the tile must be a multiple of 8 by 16",
                       [](const Setting& s) {
                         return s["tile_m"] % 8 == 0 && s["tile_n"] % 16 == 0;
                       }},
                      {"unroll * vector_width * tile_n must be at most 2048, to fit in registers",
                       [](const Setting& s) {
                         return s["unroll"] * s["vector_width"] * s["tile_n"] <= 2048;
                       }}},
      .footprint =
          [](const Setting& s) {
            return Footprint{32 * s["warps"], 4 * s["warps"] * s["tile_m"] * (s["tile_n"] + 4)};
          },
      .schedule = schedule_thin,
      .untuned =
          [](const DeviceInfo&, const Problem& problem) {
            const int64_t m = problem.sizes["M"];
            if (!computes_b(problem) || m > 32) return std::vector<Parameters>();
            return std::vector<Parameters>{{{"tile_m", m <= 8 ? 8 : 16}}};
          },
      .requirements = {{"thin needs an NVIDIA GPU from sm_80 on",
                        [](const Setting& s) { return core::ptx_architecture(s.device) >= 80; }},
                       {"thin takes only float16 and bfloat16",
                        [](const Setting& s) {
                          return s.problem.dtype == float16 || s.problem.dtype == bfloat16;
                        }}},
      .macros =
          [](const Problem& problem) {
            return Parameters{{"ELEMENT_BYTES", 2}, {"IS_BFLOAT16", problem.dtype == bfloat16}};
          },
  };
}

}  // namespace tilewright::kernels
