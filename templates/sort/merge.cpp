// Declares merge.cl and serial_merge.cl.
#include <algorithm>
#include <bit>
#include <cmath>

#include "templates/common/grid.hpp"
#include "templates/common/source.hpp"
#include "templates/sort/passes.hpp"

namespace tilewright::kernels {
namespace {

Schedule schedule_merge(const Setting& s) {
  const int64_t rows = s.problem.sizes["batch"];
  const int64_t n = s.problem.sizes["N"];
  const int64_t group_size = s["group_n"];
  const int64_t team = std::min(ceil_power_of_two(ceil_div(n, s["item_n"])), group_size);
  const int64_t run = team * s["item_n"];
  const int64_t runs = rows * ceil_div(n, run);
  const int64_t groups = ceil_div(runs * team, group_size);
  const int64_t levels = std::countr_zero(static_cast<uint64_t>(team));

  PassSchedule schedule(s.problem, count_merge_passes(s.problem, run));
  schedule.add(0, {"sort_runs", groups, group_size, indices({levels})});
  const Argument splits = schedule.add_scratch(schedule.passes() > 1 ? 8 * runs : 0);
  for (int64_t pass = 1; pass < schedule.passes(); ++pass) {
    const std::vector<Argument> arguments{splits,
                                          {Argument::index, std::min(run << (pass - 1), n)}};
    schedule.add(pass, {"split_tiles", ceil_div(runs, group_size), group_size, arguments});
    schedule.add(pass, {"merge_tiles", runs, group_size, arguments});
  }
  const auto slots = static_cast<double>(runs * run);
  return std::move(schedule).finish({1, slots, slots * static_cast<double>(levels)});
}

Schedule schedule_serial_merge(const Setting& s) {
  /// Fewer elements than this take less time than waking a thread.
  constexpr int64_t least_elements = 1 << 11;
  const int64_t rows = s.problem.sizes["batch"];
  const int64_t n = s.problem.sizes["N"];
  const int64_t items =
      std::clamp<int64_t>(rows * n / least_elements, 1, s["fill"] * s.device.compute_units);
  const auto launch = [&](const char* kernel, int64_t tasks) {
    const int64_t turns = ceil_div(tasks, items);
    return Launch{kernel, ceil_div(tasks, turns), 1, indices({turns})};
  };
  PassSchedule schedule(s.problem, count_merge_passes(s.problem, s["run"]));
  schedule.add(0, launch("sort_runs", rows * ceil_div(n, s["run"])));
  for (int64_t pass = 1; pass < schedule.passes(); ++pass) {
    Launch merge = launch("merge_runs", rows * n);
    merge.arguments.push_back({Argument::index, std::min(s["run"] << (pass - 1), n)});
    schedule.add(pass, merge);
  }
  const double elements = s.problem.sizes.volume();
  return std::move(schedule).finish(
      {1, elements, elements * static_cast<double>(std::min(n, s["run"]))});
}

}  // namespace

Variant merge_sort() {
  return {
      .name = "merge",
      .source = kernel_source("sort/merge.cl"),
      .parameters = {{{"group_n", "items of a work-group", 128, 1, 1024, {64, 128, 256, 512}}},
                     {{"item_n", "keys that an item holds", 8, 1, 32, {4, 7, 8, 11, 16}}}},
      .constraints = {{"group_n must be a power of two",
                       [](const Setting& s) { return is_power_of_two(s["group_n"]); }}},
      .footprint =
          [](const Setting& s) {
            const int64_t slots = (s["group_n"] + 2) * s["item_n"] * 33 / 32 + 1;
            return Footprint{s["group_n"], slots * (key_bytes(s.problem) + 2) + 16};
          },
      .schedule = schedule_merge,
      .untuned =
          [](const DeviceInfo&, const Problem& problem) {
            return shrinking({{"group_n", problem.sizes["N"] <= 1024 ? 128 : 256},
                              {"item_n", problem.sizes["N"] <= 2048 ? 8 : 16}});
          },
  };
}

Variant serial_merge_sort() {
  return {
      .name = "serial_merge",
      .source = kernel_source("sort/serial_merge.cl"),
      .for_cpu = true,
      .parameters = {{{"run",
                       "keys that the first pass sorts together",
                       128,
                       1,
                       1024,
                       {32, 64, 128, 256, 512}}},
                     {{"fill", "work-groups wanted for each compute unit", 2, 1, 1024, {1, 2, 8}},
                      false}},
      .footprint = [](const Setting&) { return Footprint{}; },
      .schedule = schedule_serial_merge,
      .untuned =
          [](const DeviceInfo&, const Problem& problem) {
            return std::vector<Parameters>{{{"run", has_comparator(problem) ? 32 : 256}}};
          },
  };
}

}  // namespace tilewright::kernels
