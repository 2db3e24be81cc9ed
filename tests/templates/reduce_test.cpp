// Reductions: the sweep's cases, computed on the host too, and sums that are split by hand.
#include <algorithm>
#include <cmath>

#include "core/layout.hpp"
#include "tests/templates/grid_cases.hpp"
#include "tests/templates/sweep.hpp"

namespace tilewright::test {
namespace {

enum class Fold { sum, min, max, argmin, argmax };
const std::vector<std::string> fold_names{"sum", "min", "max", "argmin", "argmax"};

/// The exercise is a sum.
Fold fold_of(const Form& form) {
  const auto found = std::ranges::find(fold_names, form.use);
  return found == fold_names.end() ? Fold::sum : static_cast<Fold>(found - fold_names.begin());
}

bool seeks_minimum(Fold fold) { return fold == Fold::min || fold == Fold::argmin; }
bool seeks_position(Fold fold) { return fold == Fold::argmin || fold == Fold::argmax; }

/// Terms that all lose to zero, as padding might hold, with a tie or a NaN planted among them.
Values draw_line(Fold fold, DType dtype, int64_t length, Random& random) {
  Values line(length);
  if (fold == Fold::sum) {
    for (double& term : line) term = static_cast<double>(draw(random, -3, 3));
    return line;
  }
  const double sign = seeks_minimum(fold) ? 1 : -1;
  for (double& term : line) term = sign * static_cast<double>(draw(random, 20, 60));
  const double extreme = sign * static_cast<double>(draw(random, 5, 19));
  line[draw(random, 0, 1) == 0 ? length - 1 : draw(random, 0, length - 1)] = extreme;
  if (draw(random, 0, 1) == 0) line[draw(random, 0, length - 1)] = extreme;
  if (is_floating(dtype) && draw(random, 0, 3) == 0) {
    for (int planted = 0; planted < 2; ++planted) line[draw(random, 0, length - 1)] = NAN;
  }
  return line;
}

double fold_line(Fold fold, const Values& line) {
  double total = 0;
  size_t best = 0;
  for (size_t at = 0; at < line.size(); ++at) {
    total += line[at];
    const bool beats = seeks_minimum(fold) ? line[at] < line[best] : line[at] > line[best];
    if (!std::isnan(line[best]) && (beats || std::isnan(line[at]))) best = at;
  }
  return fold == Fold::sum ? total : seeks_position(fold) ? static_cast<double>(best) : line[best];
}

class ReduceCases : public GridCases {
 public:
  using GridCases::GridCases;

  std::vector<std::string> uses() const override { return fold_names; }

  kernels::Problem problem(const Form& form) const override {
    kernels::Problem result = GridCases::problem(form);
    if (is_integer(form.dtype)) result.value_bytes = 8;
    if (seeks_position(fold_of(form))) result.value_bytes = 16;
    return result;
  }

  Case pose(const Ingredients& given) const override {
    const auto [m, n, batch] = GridSizes(given.sizes);
    const Form& form = given.form;
    const Fold fold = fold_of(form);
    const bool down = tmpl_.name == "reduce_2d_cols";
    const int64_t length = down ? m : n;
    const Shape shape = batched(batch, has_rows() ? Shape{m, n} : Shape{n});
    const Guarded weights = given.input(1, {length});

    Values elements(core::count(shape));
    Values expected(elements.size() / length);
    for (int64_t result = 0; result < std::ssize(expected); ++result) {
      Values line = draw_line(fold, form.dtype, length, given.random);
      for (int64_t at = 0; at < length; ++at) {
        elements[down ? (result / n * m + at) * n + result % n : result * n + at] =
            line[at] - weights[at];
        line[at] = rounded(form.dtype, line[at]);
      }
      expected[result] = fold_line(fold, line);
    }
    Guarded a(given.context, form.dtype, shape, form.placements[0]);
    a.set(elements);

    constexpr std::array functions{sum, min, max, argmin, argmax};
    Array terms = a.array() + (down ? weights.array().view({Slice{}, NewAxis{}}) : weights.array());
    return {{functions[static_cast<size_t>(fold)](std::move(terms), down ? -2 : -1, false)},
            {expected}};
  }
};

const bool has_reduce_cases = register_cases<ReduceCases>("reduce");

using Reductions = Sweep;

TEST_P(Reductions, SplitsAreRightHoweverTheyEnd) {
  const bool down = tmpl_.name == "reduce_2d_cols";
  Candidate candidate = make_candidate(tmpl_.name, {GetParam().variant, {}});
  candidate.parameters.at("group_n") = std::min<int64_t>(value_of(candidate, "group_n"), 8);
  const int64_t length = is_simulated() ? 601 : 20001;
  Sizes sizes;
  for (const std::string& name : tmpl_.size_names())
    sizes.set(name, name == (down ? "M" : "N") ? length : 5);
  for (const size_t sample : {0, 1}) {
    const bool in_one = sample == 0;
    if (in_one && !device_info().groups_share_results) continue;
    const Form form = draw_form(sample, 2);
    const Context context = context_for(sample, form);
    for (const int64_t ways : {2, 3, 9}) {
      candidate.parameters.at(down ? "groups_m" : "groups_n") = ways;
      const auto step = check(context, form, candidate, sizes);
      EXPECT_GT(step.value().workspace_bytes, 0);
      EXPECT_EQ(step.value().launches, in_one ? 1 : 2);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Sweep, Reductions, testing::ValuesIn(each_variant("reduce")),
                         subject_name);

/// On a CPU, the rows of a band merge their lanes in pairs of vectors.
TEST(Bands, AreRightWithOddCountsAndMoreRowsThanLanes) {
  const Context context = new_context();
  const Form form{.template_name = "reduce_2d_rows", .use = "sum"};
  Random random(7);
  for (const auto& [width, rows] : {std::pair(2, 5), {16, 3}}) {
    const Candidate candidate{"contiguous", {{"vector_width", width}, {"item_m", rows}}};
    context.queue().set_override("reduce_2d_rows", float32, candidate);
    for (const auto& [m, n] : {std::pair(2, 32), {37, 48}, {16, 51}})
      EXPECT_TRUE(run_trial(context, form, {{"M", m}, {"N", n}}, random).verdict) << width;
  }
}

}  // namespace
}  // namespace tilewright::test
