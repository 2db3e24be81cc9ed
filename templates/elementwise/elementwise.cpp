#include "templates/elementwise/elementwise.hpp"

#include <algorithm>

#include <cmath>
#include "expression/elementwise.hpp"
#include "templates/common/grid.hpp"
#include "templates/common/source.hpp"
#include "templates/elementwise/operation.hpp"

namespace tilewright::kernels {
namespace {

Variant strided(bool has_rows) {
  Variant variant = strided_variant(has_rows);
  variant.source = kernel_source("elementwise/strided.cl");
  variant.schedule = [](const Setting& s) {
    const Cut sizes = extents_of(s.problem);
    const Cut tiles = count_tiles(s);
    const Cut groups = count_groups(s, tiles, false);
    const Launch launch{"elementwise", groups.m * groups.n, s["group_m"] * s["group_n"],
                        indices({sizes.m, sizes.n, groups.m, groups.n})};
    return Schedule{{launch}, 0, grid_effort(s, tiles, groups, 1)};
  };
  variant.untuned = [has_rows](const DeviceInfo& device, const Problem& problem) {
    if (has_rows && is_few_short_rows(problem)) return strided_for_few_short_rows();
    const int64_t width = std::min<int64_t>(natural_width(device, problem), 8);
    Parameters wanted{{"vector_width", width}, {"group_n", 256}, {"fill", 1 << 16}};
    if (has_rows) {
      // A squarish tile serves transposed operands as well as straight ones.
      const int64_t columns = extents_of(problem).m < 16          ? 64
                              : extents_of(problem).n < 8 * width ? 2
                                                                  : 8;
      wanted["group_n"] = columns;
      wanted["group_m"] = 256 / columns;
    }
    return shrinking(wanted);
  };
  return variant;
}

Variant contiguous(bool has_rows) {
  Variant variant = contiguous_variant(has_rows);
  variant.source = kernel_source("elementwise/contiguous.cl");
  if (has_rows) {
    variant.parameters.push_back({{"block_n",
                                   "columns of a row to finish before the next row",
                                   256,
                                   1,
                                   1 << 20,
                                   {8, 32, 64, 128, 256, 1024, 4096}},
                                  false});
  }
  variant.schedule = [has_rows](const Setting& s) {
    const Cut sizes = extents_of(s.problem);
    const Cut groups = count_chunk_groups(s, true);
    const Cut chunk = chunk_size(s, groups);
    const int64_t block_n = has_rows ? round_up(s["block_n"], s["vector_width"]) : chunk.n;
    const Launch launch{"elementwise", groups.m * groups.n, s["group_m"] * s["group_n"],
                        indices({sizes.m, sizes.n, groups.n, chunk.m, chunk.n, block_n})};
    return Schedule{{launch}, 0, grid_effort(s, count_tiles(s), groups, 1)};
  };
  variant.untuned = [has_rows](const DeviceInfo& device, const Problem& problem) {
    if (!has_rows)
      return std::vector<Parameters>{{{"vector_width", natural_width(device, problem)}}};
    const int64_t width = is_few_short_rows(problem) ? natural_width(device, problem)
                                                     : width_within_row(device, problem);
    return std::vector<Parameters>{{{"vector_width", width}, {"item_m", 8}}};
  };
  return variant;
}

bool is_streamed(const Problem& problem) {
  return !problem.pattern.empty() && problem.pattern != transposed_pattern;
}

/// `a * b.T`, which for vectors is `a * b`.
std::vector<View> express_product(std::span<const View> x) {
  return {expression::apply(x[0].node->context, expression::Op::multiply, x[0], transposed(x[1]))};
}

/// `a * b + a[0]`, with the elements of `b` in the shape of `a`.
std::vector<View> express_stream(std::span<const View> x) {
  using expression::Op;
  const Context& context = x[0].node->context;
  const View second(x[1].node, {x[0].shape(), x[0].layout.strides, x[1].layout.offset});
  View first_row = x[0];
  first_row.layout.strides[0] = 0;
  return {expression::apply(context, Op::add,
                            expression::apply(context, Op::multiply, x[0], second), first_row)};
}

bool is_right(const Problem& problem, const Outcome& outcome) {
  const auto [m, n] = extents_of(problem);
  const std::span<const double> a = outcome.inputs[0];
  const std::span<const double> b = outcome.inputs[1];
  const bool streams = is_streamed(problem);
  // Operands are of order 1, so a bound that is not relative also covers underflow.
  const double tolerance = (streams ? 2 : 1) * epsilon_of(problem.dtype);
  for (int64_t i = 0; i < m; ++i) {
    for (int64_t j = 0; j < n; ++j) {
      const int64_t at = i * n + j;
      const double expected = streams ? a[at] * b[at] + a[j] : a[at] * b[j * m + i];
      if (!(std::abs(outcome.outputs[0][at] - expected) <= tolerance)) return false;
    }
  }
  return true;
}

Template elementwise(bool has_rows) {
  Template tmpl = grid_template(has_rows ? "elementwise_2d" : "elementwise_1d", has_rows);
  tmpl.variants = {strided(has_rows), contiguous(has_rows)};
  tmpl.reference = reference_variant(
      kernel_source("elementwise/reference.cl"),
      [](const Problem& problem) { return extents_of(problem).m * extents_of(problem).n; },
      [](const Problem& problem) {
        return std::vector{extents_of(problem).m, extents_of(problem).n};
      });
  Exercise& exercise = tmpl.exercise;
  exercise.inputs = has_rows ? with_axes({{"M", "N"}, {"N", "M"}}) : with_axes({{"N"}, {"N"}});
  exercise.outputs = with_axes({tmpl.size_names()});
  exercise.express = express_product;
  exercise.express_problem = [](const Context&, const Problem& problem, std::span<const View> x) {
    return is_streamed(problem) ? express_stream(x) : express_product(x);
  };
  exercise.check = is_right;
  if (has_rows)
    exercise.patterns = {
        {.name = transposed_pattern, .share = 0.7}, wide_pattern(stream_pattern), narrow_pattern()};
  return tmpl;
}

}  // namespace

void add_elementwise(Registry& registry) {
  registry.add(elementwise(false));
  registry.add(elementwise(true));
}

}  // namespace tilewright::kernels
