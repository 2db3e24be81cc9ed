#include "templates/sort/sort.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "templates/common/shapes.hpp"
#include "templates/common/source.hpp"
#include "templates/sort/order.hpp"
#include "templates/sort/passes.hpp"

namespace tilewright::kernels {
namespace {

Variant sort_reference() {
  Variant variant = reference_variant(
      kernel_source("sort/reference.cl"),
      [](const Problem& problem) { return problem.sizes["batch"] * problem.sizes["N"]; },
      [](const Problem&) { return std::vector<int64_t>(); });
  variant.schedule = [once = variant.schedule](const Setting& s) {
    PassSchedule schedule(s.problem, count_merge_passes(s.problem, 1));
    const Launch launch = once(s).launches.front();
    for (int64_t pass = 0; pass < schedule.passes(); ++pass) schedule.add(pass, launch);
    return std::move(schedule).finish({});
  };
  return variant;
}

/// As pairs, the keys are their own values, so that both patterns give the same result.
std::vector<View> express_sort(const Problem& problem, const View& x) {
  const size_t axis = x.shape().size() - 1;
  return {problem.pattern == pairs_pattern ? sort_by_key(x, x, axis).back() : sort(x, axis)};
}

/// The same for any order of the elements, and unlikely to be so for others.
uint64_t hash_of_set(std::span<const double> elements) {
  uint64_t sum = 0;
  for (const double element : elements) {
    const auto bits = std::bit_cast<uint64_t>(element + 0.0);
    const uint64_t mixed = (bits ^ bits >> 32) * 0x9e3779b97f4a7c15;
    sum += (mixed ^ mixed >> 29) * mixed;
  }
  return sum;
}

bool has_sorted_rows(const Problem& problem, const Outcome& outcome) {
  const int64_t n = problem.sizes["N"];
  for (int64_t row = 0; row < problem.sizes["batch"]; ++row) {
    const std::span<const double> found = outcome.outputs[0].subspan(row * n, n);
    if (!std::ranges::is_sorted(found) ||
        hash_of_set(found) != hash_of_set(outcome.inputs[0].subspan(row * n, n)))
      return false;
  }
  return true;
}

/// One long row, many short ones, one short row, and some long ones.
Sizes draw_rows_to_sort(Random& random, size_t index, double scale) {
  const double most = std::ldexp(std::sqrt(scale), 25);
  const std::array<Range, 5> lengths{
      {{most / 4, most}, {64, 2048}, {1 << 12, most / 4}, {1 << 11, 1 << 17}, {4, 512}}};
  const size_t kind = index % lengths.size();
  const int64_t n = to_extent(random, draw(random, lengths[kind]), index % 3 == 2);
  const int64_t elements = std::llround(draw(random, {most / 32, most / 2}));
  return {{"N", n}, {"batch", kind == 0 || kind == 2 ? 1 : ceil_div(elements, n)}};
}

Exercise sort_exercise() {
  const Shapes rows = with_axes({{"N"}}, "batch");
  return {
      .inputs = rows,
      .outputs = rows,
      .express = [](std::span<const View> x) { return express_sort({}, x[0]); },
      .draw = draw_rows_to_sort,
      .small_size = 20'000,
      .max_shapes = 30,
      .budget_weight = 1.5,
      .tolerance = [](const Problem&) { return 0.0; },
      .check = has_sorted_rows,
      .express_problem = [](const Context&, const Problem& problem,
                            std::span<const View> x) { return express_sort(problem, x[0]); },
      .patterns = {{.name = keys_pattern}, {.name = pairs_pattern}},
  };
}

}  // namespace

void add_sort(Registry& registry) {
  registry.add({
      .name = "sort",
      .family = "sort",
      .sizes = {{"N"}, {"batch", true}},
      .variants = {merge_sort(), radix_sort(), serial_merge_sort(), serial_radix_sort()},
      .reference = sort_reference(),
      .exercise = sort_exercise(),
      .make_core = Sort::described_as,
      .needs_naming = true,
  });
}

}  // namespace tilewright::kernels
