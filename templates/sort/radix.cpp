// Declares radix.cl and serial_radix.cl.
#include <algorithm>

#include "templates/common/source.hpp"
#include "templates/sort/passes.hpp"

namespace tilewright::kernels {
namespace {

constexpr int64_t digit_values = 256;
constexpr int64_t counts_bytes = 4 * digit_values;

/// One for each byte of a key. A single byte takes two, since a pass must not write what it reads.
int64_t count_digits(const Problem& problem) { return std::max<int64_t>(key_bytes(problem), 2); }

/// The pieces of a row for which its counts take a twelfth of the memory that it does.
int64_t most_ways(const Problem& problem) {
  const int64_t bytes = problem.sizes["N"] * (key_bytes(problem) + carried_bytes(problem));
  return bytes / (12 * counts_bytes);
}

Variant counting_variant(const std::string& name) {
  return {.name = name,
          .source = kernel_source("sort/" + name + ".cl"),
          .requirements = {{name + " takes no functor; choose merge or serial_merge",
                            [](const Setting& s) { return !has_comparator(s.problem); }}}};
}

std::optional<std::string> find_too_long(const Setting& s) {
  if (s.problem.sizes["N"] <= UINT32_MAX) return std::nullopt;
  return "a radix sort takes rows of fewer than 2^32 keys";
}

Schedule schedule_radix(const Setting& s) {
  const int64_t rows = s.problem.sizes["batch"];
  const int64_t n = s.problem.sizes["N"];
  const int64_t tile = s["group_n"] * s["item_n"];
  const int64_t tiles = ceil_div(n, tile);
  // A way's counts before its last tile must fit 16 bits.
  const int64_t way_tiles = std::clamp<int64_t>(rows * tiles / (s["fill"] * s.device.compute_units),
                                                1, UINT16_MAX / tile + 1);
  const int64_t ways = ceil_div(tiles, way_tiles);

  PassSchedule schedule(s.problem, count_digits(s.problem));
  std::vector<Argument> arguments = indices({tiles, ways, way_tiles});
  arguments.insert(arguments.begin(), {schedule.add_scratch(rows * (ways + 1) * counts_bytes),
                                       schedule.add_scratch(rows * tiles * counts_bytes / 2)});
  for (int64_t pass = 0; pass < schedule.passes(); ++pass) {
    schedule.add(pass, {"count", rows * ways, s["group_n"], arguments});
    if (ways > 1) schedule.add(pass, {"add_up", rows * digit_values, s["group_n"], arguments});
    schedule.add(pass, {"scatter", rows * tiles, s["group_n"], arguments});
  }
  return std::move(schedule).finish(
      {static_cast<double>(rows * tiles), static_cast<double>(ways > 1 ? rows : 0)});
}

Schedule schedule_serial_radix(const Setting& s) {
  const int64_t rows = s.problem.sizes["batch"];
  const int64_t n = s.problem.sizes["N"];
  const int64_t items = s["fill"] * s.device.compute_units;
  const int64_t way_length =
      ceil_div(n, std::max<int64_t>(std::min(ceil_div(items, rows), most_ways(s.problem)), 1));
  const int64_t ways = ceil_div(n, way_length);
  const int64_t turns = ceil_div(rows * ways, items);

  PassSchedule schedule(s.problem, count_digits(s.problem));
  std::vector<Argument> arguments = indices({ways, way_length, turns});
  arguments.push_back(schedule.add_scratch(ways > 1 ? rows * ways * counts_bytes : 0));
  for (int64_t pass = 0; pass < schedule.passes(); ++pass) {
    if (ways > 1) schedule.add(pass, {"count", rows * ways, 1, arguments});
    schedule.add(pass, {"scatter", ceil_div(rows * ways, turns), 1, arguments});
  }
  return std::move(schedule).finish({static_cast<double>(rows * ways)});
}

}  // namespace

Variant radix_sort() {
  Variant variant = counting_variant("radix");
  // clang-format off
  variant.parameters = {
      // name, meaning, default, minimum, maximum, searched
      {{"group_n", "items of a work-group", 256, digit_values, 1024, {256, 384, 512}}},
      {{"item_n", "keys that an item holds", 16, 1, 32, {8, 12, 16, 20, 24}}},
      {{"votes", "whether a warp finds equal digits by voting", 0, 0, 1, {0, 1}}},
      {{"fill", "counting work-groups wanted for each compute unit", 8, 1, 1024, {4, 8, 16}}, false},
  };
  // clang-format on
  variant.constraints = {
      {"group_n must be a multiple of 32", [](const Setting& s) { return s["group_n"] % 32 == 0; }},
      {"votes needs an NVIDIA GPU from sm_70 on",
       [](const Setting& s) { return s["votes"] == 0 || core::ptx_architecture(s.device) >= 70; }}};
  variant.footprint = [](const Setting& s) {
    const int64_t staged =
        s["group_n"] * s["item_n"] * std::max(key_bytes(s.problem), carried_bytes(s.problem));
    const int64_t teams = s["group_n"] / (s["votes"] == 1 ? 32 : 16);
    return Footprint{s["group_n"], std::max(staged, teams * counts_bytes) + 3 * counts_bytes};
  };
  variant.schedule = schedule_radix;
  variant.find_fault_at_sizes = [](const Setting& s) -> std::optional<std::string> {
    if (most_ways(s.problem) < 3 && s.problem.sizes["batch"] > 512)
      return "the rows are so many and short that radix's counts would crowd them; choose merge";
    return find_too_long(s);
  };
  variant.untuned = [](const DeviceInfo& device, const Problem& problem) {
    // Until then, merging takes fewer launches.
    if (problem.sizes["N"] < key_bytes(problem) << 13) return std::vector<Parameters>();
    const int64_t votes = core::ptx_architecture(device) >= 70 ? 1 : 0;
    std::vector<Parameters> choices;
    for (const int64_t item_n : {24, 16, 8}) {
      // Pairs are written in two streams, and gain most from long runs of each digit.
      if (item_n == 24 && (votes == 0 || carried_bytes(problem) == 0)) continue;
      choices.push_back({{"item_n", item_n}, {"votes", votes}});
    }
    return choices;
  };
  return variant;
}

Variant serial_radix_sort() {
  Variant variant = counting_variant("serial_radix");
  variant.for_cpu = true;
  variant.parameters = {
      {{"fill", "work-groups wanted for each compute unit", 2, 1, 1024, {1, 2, 8}}, false}};
  variant.footprint = [](const Setting&) { return Footprint{}; };
  variant.schedule = schedule_serial_radix;
  variant.find_fault_at_sizes = find_too_long;
  variant.untuned = [](const DeviceInfo&, const Problem& problem) {
    // A shorter row takes less time to sort than its counts do to add up.
    return std::vector<Parameters>(problem.sizes["N"] > 160 ? 1 : 0);
  };
  return variant;
}

}  // namespace tilewright::kernels
