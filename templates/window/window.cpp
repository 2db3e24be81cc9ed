#include "templates/window/window.hpp"

#include <algorithm>
#include <numeric>

#include "templates/common/grid.hpp"
#include "templates/common/source.hpp"
#include "templates/window/operation.hpp"

namespace tilewright::kernels {
namespace {

/// How many tiles there are along each size.
WindowSizes count_window_tiles(const Setting& s) {
  const auto [height, width, channels, planes] = WindowSizes::of(s.problem.sizes);
  return {ceil_div(height, s["item_y"]), ceil_div(width, s["item_x"]),
          ceil_div(channels, s["vector_width"]), planes};
}

Schedule schedule_slide(const Setting& s, int64_t groups, const std::vector<Argument>& further) {
  const WindowSizes sizes = WindowSizes::of(s.problem.sizes);
  Launch launch{"slide", groups, s["group_n"], indices({sizes.planes, sizes.channels})};
  launch.arguments.insert(launch.arguments.end(), further.begin(), further.end());
  const auto tiles = static_cast<double>(count_window_tiles(s).results());
  return {
      {launch},
      0,
      {1, tiles, sizes.channels == 1 ? tiles : 0,
       sizes.channels % s["vector_width"] != 0 ? tiles : 0, static_cast<double>(sizes.results()),
       static_cast<double>(ceil_div(groups, s.device.compute_units))}};
}

Variant slide_variant(const std::string& name, const Parameter& own) {
  return {.name = name,
          .source = kernel_source("window/" + name + ".cl"),
          .parameters = {vector_width(4, {1, 2, 4, 8, 16}),
                         {{"item_y", "rows of an item's tile", 1, 1, 8, {1, 2, 4, 7}}},
                         {{"item_x", "columns of an item's tile", 1, 1, 8, {1, 2, 4}}},
                         own},
          .constraints = {vector_width_exists(),
                          {"item_y * item_x * vector_width must be at most 64, to fit in registers",
                           [](const Setting& s) {
                             return s["item_y"] * s["item_x"] * s["vector_width"] <= 64;
                           }}},
          .footprint = [](const Setting& s) { return Footprint{s["group_n"]}; }};
}

int64_t width_of_channels(const DeviceInfo& device, const Problem& problem) {
  return std::gcd(natural_width(device, problem), problem.sizes["C"]);
}

Variant strided_slide() {
  Variant variant = slide_variant(
      "strided", {{"group_n", "items of a work-group", 128, 1, 1024, {64, 128, 256}}});
  variant.schedule = [](const Setting& s) {
    const WindowSizes tiles = count_window_tiles(s);
    return schedule_slide(s, ceil_div(tiles.results(), s["group_n"]),
                          {{Argument::inverse, tiles.channels},
                           {Argument::inverse, tiles.width},
                           {Argument::inverse, tiles.height}});
  };
  variant.untuned = [](const DeviceInfo& device, const Problem& problem) {
    const int64_t width = std::min<int64_t>(width_of_channels(device, problem), 8);
    // Tiles share loads, but a small problem needs all the items that it can get.
    const int64_t room =
        WindowSizes::of(problem.sizes).results() / width / (512 * device.compute_units);
    const int64_t rows = std::clamp<int64_t>(floor_power_of_two(room), 1, width == 1 ? 4 : 2);
    return shrinking(
        {{"vector_width", width},
         {"item_y", rows},
         {"item_x", width > 1 && room >= 4 && problem.pattern == dense_pattern ? 2 : 1},
         {"group_n", 128}});
  };
  return variant;
}

Variant contiguous_slide() {
  /// Fewer results than this take less time than waking a thread.
  constexpr int64_t least_results = 1 << 13;
  Variant variant = slide_variant(
      "contiguous",
      {{"fill", "work-groups wanted for each compute unit", 2, 1, 1024, {1, 2, 8}}, false});
  variant.for_cpu = true;
  variant.schedule = [=](const Setting& s) {
    const WindowSizes tiles = count_window_tiles(s);
    const int64_t rows = tiles.planes * tiles.height;
    const int64_t chunk = ceil_div(
        rows, std::clamp<int64_t>(WindowSizes::of(s.problem.sizes).results() / least_results, 1,
                                  s["fill"] * s.device.compute_units));
    return schedule_slide(s, ceil_div(rows, chunk), indices({chunk}));
  };
  variant.untuned = [](const DeviceInfo& device, const Problem& problem) {
    return std::vector<Parameters>{
        {{"vector_width", width_of_channels(device, problem)}, {"item_x", 4}}};
  };
  return variant;
}

}  // namespace

void add_window(Registry& registry) {
  registry.add({
      .name = "window",
      .family = "window",
      .sizes = {{"H"}, {"W"}, {"C"}, {"batch", true}},
      .variants = {strided_slide(), contiguous_slide()},
      .reference = reference_variant(
          kernel_source("window/reference.cl"),
          [](const Problem& problem) { return WindowSizes::of(problem.sizes).results(); },
          [](const Problem& problem) {
            return std::vector{problem.sizes["batch"], problem.sizes["C"]};
          }),
      .exercise = window_exercise(),
      .make_core = Slide::described_as,
      .needs_naming = true,
      .needs_floats = true,
  });
}

}  // namespace tilewright::kernels
