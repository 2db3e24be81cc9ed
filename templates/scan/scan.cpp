#include "templates/scan/scan.hpp"

#include <algorithm>
#include <cmath>

#include <tilewright/reductions.hpp>

#include "core/device_info.hpp"
#include "templates/common/grid.hpp"
#include "templates/common/shapes.hpp"
#include "templates/common/split.hpp"

namespace tilewright::kernels {

namespace {

/// One saved total for this many elements keeps the workspace under 1% of any input.
constexpr int64_t min_piece = 1024;
/// A work-group takes longer to start than an item takes to scan a shorter row alone.
constexpr int64_t min_row_for_groups = 48;
/// The rows of a band: enough to fill a cache line, and few enough for an item to hold their sums.
constexpr int64_t min_band = 16;
constexpr int64_t max_band = 2048;

int64_t tile_packs(const Setting& s) { return s["group_n"] * s["item_n"]; }
int64_t tile_length(const Setting& s) { return tile_packs(s) * s["vector_width"]; }

/// TREE_SIZE of tree.cl.
int64_t tree_bytes(const Setting& s, int64_t capacity) {
  return (ceil_div(capacity, 16) * 17 * 9 / 8 + 68) * s.problem.value_bytes;
}

Launch with_workspace(Launch launch, bool exists) {
  launch.arguments.insert(launch.arguments.begin(), {Argument::workspace, exists});
  return launch;
}

/// Schedule::effort, for a scan in `ways` that each take `turns` tiles.
std::vector<double> effort(const Setting& s, int64_t ways, int64_t turns) {
  return grid_effort(s, {s.problem.sizes.m, ways * turns}, {s.problem.sizes.m, ways}, ways);
}

bool suits_groups(const Problem& problem) {
  return problem.sizes.m == 1 || (!problem.is_across && problem.sizes.n >= min_row_for_groups);
}

std::vector<Parameters> untuned_tiles(const DeviceInfo& device, const Problem& problem) {
  if (!suits_groups(problem)) return {};
  const int64_t width =
      std::min({16 / problem.value_bytes, natural_width(device, problem), int64_t{4}});
  if (problem.totals_only) {
    return shrinking({{"vector_width", width}, {"group_n", 512}, {"item_n", 4}, {"fill", 4}});
  }
  const int64_t packs = ceil_div(problem.sizes.n, width);
  if (packs > 1024) return shrinking({{"vector_width", width}, {"group_n", 256}, {"item_n", 8}});
  const int64_t group_size = problem.sizes.m == 1 ? 256 : packs > 128 ? 64 : 32;
  return shrinking({{"vector_width", width}, {"group_n", group_size}, {"item_n", 4}});
}

Schedule schedule_strided(const Setting& s) {
  const auto [m, n, k, batch] = s.problem.sizes;
  const int64_t wanted = s["groups_n"] > 0
                             ? s["groups_n"]
                             : std::min(s["fill"] * s.device.compute_units / m, n / min_piece);
  const int64_t bytes_per_way = m * s.problem.value_bytes;
  const int64_t turns = ceil_div(ceil_div(n, tile_length(s)),
                                 affordable_ways(std::min(wanted, tile_packs(s)), bytes_per_way));
  const int64_t way_length = turns * tile_length(s);
  const int64_t ways = ceil_div(n, way_length);

  const int64_t saved = s.problem.totals_only ? ways : ways - 1;
  Launch totals{"totals", m * saved, s["group_n"], indices({n, saved, way_length})};
  Schedule schedule;
  if (s.problem.totals_only) {
    schedule = split_schedule(s, {m, ways, bytes_per_way}, totals,
                              {"combine", m, s["group_n"], indices({ways})});
  } else {
    totals.arguments.insert(totals.arguments.begin(), {Argument::counters, 0});
    if (saved > 0) schedule.launches.push_back(with_workspace(totals, true));
    schedule.launches.push_back(with_workspace(
        {"scan", m * ways, s["group_n"], indices({n, ways, way_length})}, saved > 0));
    schedule.workspace_bytes = saved * bytes_per_way;
  }
  schedule.effort = effort(s, ways, turns);
  return schedule;
}

Variant strided() {
  Variant variant = strided_variant(false);
  variant.file = "scan/strided.cl";
  variant.footprint = [](const Setting& s) {
    return Footprint{s["group_n"], tree_bytes(s, tile_packs(s)) + 16};
  };
  variant.schedule = schedule_strided;
  variant.untuned = untuned_tiles;
  return variant;
}

Schedule schedule_chained(const Setting& s) {
  const auto [m, n, k, batch] = s.problem.sizes;
  const int64_t tiles = ceil_div(n, tile_length(s));
  const int64_t posts = m * tiles + ceil_div(m * tiles, s["window"]);
  const int64_t words = tiles > 1 ? 1 + posts * ceil_div(s.problem.value_bytes, 4) : 0;
  Schedule schedule{{}, 8 * words, effort(s, tiles, 1)};
  if (words > 0) {
    schedule.launches.push_back(with_workspace(
        {"clear", ceil_div(words, s["group_n"]), s["group_n"], indices({words})}, true));
  }
  schedule.launches.push_back(
      with_workspace({"scan", m * tiles, s["group_n"], indices({n, tiles})}, words > 0));
  return schedule;
}

Variant chained() {
  Variant variant = strided();
  variant.name = "chained";
  variant.file = "scan/chained.cl";
  variant.parameters = {
      vector_width(4, {2, 4}),
      {{"group_n", "items of a work-group", 256, 1, 4096, {128, 256, 512, 1024}}},
      {{"item_n", "vectors that an item holds", 8, 1, 16, {2, 4, 6, 8, 12, 16}}},
      {{"window", "the most tiles that one waits for", 256, 2, 4096, {128, 256, 512, 1024}}},
  };
  variant.constraints.push_back(
      {"a tile must have at least 2048 elements, so that the workspace stays small",
       [](const Setting& s) { return tile_length(s) >= 2048; }});
  variant.requirements = {
      {"the device must be known to let work-groups wait for each other",
       [](const Setting& s) { return s.device.groups_share_results; }},
      {"chained cannot reduce by a functor; choose strided or contiguous",
       [](const Setting& s) { return !s.problem.totals_only; }},
  };
  variant.footprint = [](const Setting& s) {
    return Footprint{s["group_n"], tree_bytes(s, tile_packs(s)) + tree_bytes(s, s["window"]) + 16};
  };
  variant.schedule = schedule_chained;
  variant.untuned = [](const DeviceInfo& device, const Problem& problem) {
    std::vector<Parameters> choices = untuned_tiles(device, problem);
    // Small groups that hold much let more tiles wait on each compute unit.
    if (!choices.empty() && problem.sizes.n >= 1 << 23) {
      choices.insert(choices.begin(), {{"vector_width", choices[0].at("vector_width")},
                                       {"group_n", 128},
                                       {"item_n", 16},
                                       {"window", 1024}});
    }
    return choices;
  };
  return variant;
}

/// The ways of each row that keep the device busy.
int64_t wanted_ways(const Setting& s, int64_t items) {
  const auto [m, n, k, batch] = s.problem.sizes;
  if (s["groups_n"] > 0) return s["groups_n"] * s["group_n"];
  // Each way adds up the totals before it, so past the root of N that is most of the work.
  const int64_t most = std::min<int64_t>(n / min_piece, std::llround(std::sqrt(n)));
  return s.problem.is_across && !core::favors_long_loops(s.device)
             ? most
             : std::min(ceil_div(items, m), most);
}

Schedule schedule_contiguous(const Setting& s) {
  const auto [m, n, k, batch] = s.problem.sizes;
  const int64_t group_size = s["group_n"];
  const Cut groups = count_chunk_groups(s, true);
  const int64_t items = groups.m * groups.n * group_size;
  const auto launch = [&](const char* kernel, int64_t tasks, std::vector<Argument> more) {
    const int64_t turns = core::favors_long_loops(s.device) ? ceil_div(tasks, items) : 1;
    Launch result{kernel, ceil_div(tasks, turns * group_size), group_size,
                  indices({s.problem.sizes.m, s.problem.sizes.n, tasks, turns})};
    result.arguments.insert(result.arguments.end(), more.begin(), more.end());
    return result;
  };

  if (core::favors_long_loops(s.device) && s.problem.is_across && m >= min_band) {
    const int64_t band = round_up(ceil_div(m, round_up(ceil_div(m, max_band), items)), min_band);
    return {{launch("scan_bands", ceil_div(m, band), indices({band}))}, 0, effort(s, 1, n)};
  }

  const int64_t bytes_per_piece = m * s.problem.value_bytes;
  const int64_t wanted = affordable_ways(wanted_ways(s, items), bytes_per_piece);
  const bool has_few_totals = !s.problem.totals_only && wanted > 1 && m * wanted <= 8;
  const int64_t pieces = has_few_totals ? wanted : 1;
  const int64_t piece_length = round_up(ceil_div(n, wanted * pieces), s["vector_width"]);
  const int64_t ways = ceil_div(n, pieces * piece_length);
  const int64_t saved = s.problem.totals_only && ways > 1 ? ways : (ways - 1) * pieces;

  Schedule schedule{
      {}, saved * bytes_per_piece, effort(s, ways, ceil_div(n, ways * tile_length(s)))};
  if (saved > 0)
    schedule.launches.push_back(
        with_workspace(launch("totals", m * saved, indices({piece_length})), true));
  schedule.launches.push_back(with_workspace(
      s.problem.totals_only ? launch("scan", m, indices({piece_length, saved}))
                            : launch("scan", m * ways, indices({piece_length, pieces})),
      saved > 0));
  return schedule;
}

Parameters untuned_on_cpu(const DeviceInfo& device, const Problem& problem) {
  // A pack's lanes are added one after another, so wider ones only wait longer.
  const int64_t width = std::min<int64_t>(natural_width(device, problem), 8);
  if (problem.totals_only) return {{"vector_width", width}, {"item_n", 8}, {"fill", 4}};
  // An integer addition is over in a cycle, so within the cache nothing beats a plain loop.
  if (!is_floating(problem.dtype) && problem.sizes.n < 1 << 23)
    return {{"vector_width", 1}, {"item_n", 8}, {"fill", 1}};
  return {{"vector_width", width}, {"item_n", 4}, {"fill", 1}};
}

Parameters untuned_on_gpu(const Problem& problem) {
  // Wide packs keep many loads in flight, but are read lane by lane where a row is shorter.
  const int64_t width = problem.sizes.n <= 4 ? 4 : std::min<int64_t>(64 / problem.value_bytes, 16);
  return {{"vector_width", width}, {"group_n", 32}, {"item_n", 1}};
}

Variant contiguous() {
  Variant variant = contiguous_variant(false);
  variant.file = "scan/contiguous.cl";
  for (Parameter& parameter : variant.parameters) {
    if (parameter.name == "vector_width") parameter.searched.insert(parameter.searched.begin(), 1);
    if (parameter.name == "item_n") parameter.searched.push_back(8);
  }
  variant.schedule = schedule_contiguous;
  variant.macros = [](const Problem&) { return Parameters{{"MAX_BAND", max_band}}; };
  variant.untuned = [](const DeviceInfo& device, const Problem& problem) {
    return core::favors_long_loops(device) ? std::vector{untuned_on_cpu(device, problem)}
                                           : shrinking(untuned_on_gpu(problem));
  };
  return variant;
}

Array running_sums(const Array& a, const Array&) { return cumsum(a, -1, a.dtype()); }

}  // namespace

Template scan_1d() {
  return {"scan_1d",
          "scan_1d",
          {"N"},
          {strided(), chained(), contiguous()},
          [](const std::vector<int64_t>& values) { return grid_from_positional(values, false); },
          {"N", "N", "N", running_sums, draw_vector, true},
          "scan_1d",
          [](const Problem& problem) { return problem.sizes.m == 1 && !problem.totals_only; }};
}

}  // namespace tilewright::kernels
