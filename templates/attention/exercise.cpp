// How attention is tuned and verified.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/views.hpp"
#include "expression/elementwise.hpp"
#include "templates/attention/attend.hpp"
#include "templates/attention/attention.hpp"
#include "templates/common/shapes.hpp"

namespace tilewright::kernels::attention {
namespace {

/// For elements from -1 to 1, it gives scores that deviate by 4. With the usual scale, all weights
/// would be alike, and every result near zero whatever a kernel did with them.
double sharp_scale(int64_t depth) { return 12 / std::sqrt(static_cast<double>(depth)); }

/// The mask hides the keys before the query's own number.
std::vector<View> express_pattern(std::string_view pattern, std::span<const View> x) {
  const auto length_of = [](const View& view) { return view.shape()[view.shape().size() - 2]; };
  std::optional<View> mask;
  if (pattern == masked_pattern) {
    const Context context = x[0].node->context;
    View queries = expression::positions(context, length_of(x[0]));
    queries.layout = core::row_major({length_of(x[0]), 1});
    mask = expression::apply(context, expression::Op::less_equal, queries,
                             expression::positions(context, length_of(x[1])));
  }
  return {
      attend(x[0], x[1], x[2], mask, pattern == causal_pattern, sharp_scale(x[0].shape().back()))};
}

double tolerance_of(const Problem& problem) {
  return epsilon_of(problem.dtype) + 256 * epsilon_of(expression::working_dtype(problem.dtype));
}

/// Rows are numbered through all the batches.
bool is_right_row(const Problem& problem, const Outcome& outcome, int64_t row) {
  const auto [queries, keys, depth, columns, batches] = AttentionSizes::of(problem.sizes);
  const int64_t query = row % queries;
  const int64_t begin = problem.pattern == masked_pattern ? query : 0;
  const int64_t end = problem.pattern == causal_pattern ? keys - (queries - 1 - query) : keys;
  const double* const q = &outcome.inputs[0][row * depth];
  double total = 0;
  std::vector<double> sums(columns);
  for (int64_t key = begin; key < end; ++key) {
    const int64_t line = row / queries * keys + key;
    const double weight =
        std::exp(sharp_scale(depth) *
                 std::inner_product(q, q + depth, &outcome.inputs[1][line * depth], 0.0));
    total += weight;
    for (int64_t at = 0; at < columns; ++at)
      sums[at] += weight * outcome.inputs[2][line * columns + at];
  }
  return std::ranges::equal(
      sums, outcome.outputs[0].subspan(row * columns, columns), [&](double sum, double found) {
        return std::abs(found - (total == 0 ? 0 : sum / total)) <= tolerance_of(problem);
      });
}

/// Every result must be a mean of values. As many rows as there is time for are computed again.
bool is_attention(const Problem& problem, const Outcome& outcome) {
  const auto is_mean = [&](double x) { return std::abs(x) <= 1 + tolerance_of(problem); };
  if (!std::ranges::all_of(outcome.outputs[0], is_mean)) return false;
  constexpr double affordable = 1 << 27;
  const AttentionSizes extents = AttentionSizes::of(problem.sizes);
  // An odd step comes to every place in a tile.
  const int64_t step =
      std::min(static_cast<int64_t>(extents.multiply_adds() / affordable), extents.queries) | 1;
  for (int64_t row = extents.batch * extents.queries - 1; row >= 0; row -= step) {
    if (!is_right_row(problem, outcome, row)) return false;
  }
  return true;
}

/// Of every four shapes, two are prompts, one decodes, and one has a few queries for many keys.
Sizes draw_extents(Random& random, size_t index, double scale) {
  constexpr std::array<int64_t, 7> depths{64, 128, 128, 64, 256, 32, 96};
  const double longest = 8192 * std::cbrt(scale);
  AttentionSizes extents;
  extents.depth = extents.value_depth = depths[index % depths.size()];
  extents.keys = to_extent(random, draw(random, {longest / 12, longest}), index % 5 == 4);
  const bool decodes = index % 4 == 2;
  extents.queries = decodes          ? int64_t{1} << index / 4 % 4
                    : index % 4 == 3 ? to_extent(random, draw(random, {16, 512}), false)
                                     : extents.keys;
  const double elements = draw(random, {0.25, 1}) * (decodes ? 1e8 : 2e7) * std::sqrt(scale);
  const double work = std::max(2e11 * scale, 1e9);
  extents.batch =
      std::llround(std::max(std::min(elements / static_cast<double>(extents.keys * extents.depth),
                                     work / extents.multiply_adds()),
                            1.0));
  return extents.named();
}

}  // namespace

Exercise make_exercise() {
  using Axes = std::vector<std::string>;
  return {
      .inputs = with_axes(
          {Axes{"queries", "depth"}, Axes{"keys", "depth"}, Axes{"keys", "value_depth"}}, "batch"),
      .outputs = with_axes({Axes{"queries", "value_depth"}}, "batch"),
      .express = [](std::span<const View> x) { return express_pattern(full_pattern, x); },
      .draw = draw_extents,
      .small_size = 144,
      .budget_weight = 3,
      .tolerance = tolerance_of,
      .check = is_attention,
      .express_problem =
          [](const Context&, const Problem& problem, std::span<const View> x) {
            return express_pattern(problem.pattern, x);
          },
      .patterns = {{.name = full_pattern},
                   {.name = causal_pattern,
                    .occurs_at = [](const Sizes& sizes) { return sizes["queries"] > 1; },
                    .share = 0.8},
                   {.name = masked_pattern, .share = 0.5}},
  };
}

}  // namespace tilewright::kernels::attention
