// Every valid candidate is right for every size: seeded samples of each variant of each template.
#include <algorithm>

#include "kernel/candidate.hpp"
#include "support/text.hpp"
#include "tests/support/quirks.hpp"
#include "tests/templates/long_sum.hpp"
#include "tests/templates/trial.hpp"

namespace tilewright::test {
namespace {

using core::Sizes;

struct Subject {
  std::string template_name;
  /// Empty where a test picks its own candidates.
  std::string variant;
  int round;

  std::string name() const {
    return template_name + "_" + variant + (variant.empty() ? "" : "_") + std::to_string(round);
  }
  friend std::ostream& operator<<(std::ostream& out, const Subject& s) { return out << s.name(); }
};

std::vector<Subject> subjects(bool by_variant, const std::string& prefix = "") {
  std::vector<Subject> all;
  for (const TemplateInfo& each : templates()) {
    if (!each.name.starts_with(prefix)) continue;
    for (const VariantInfo& variant : by_variant ? each.variants : std::vector<VariantInfo>(1)) {
      for (int round = 0; round < rounds(); ++round)
        all.push_back({each.name, variant.name, round});
    }
  }
  return all;
}

/// A CPU's driver takes seconds for a kernel that others compile in a tenth.
bool compiles_slowly() { return device_info().is_cpu; }

int64_t value_of(const Candidate& candidate, const char* name) {
  const auto found = candidate.parameters.find(name);
  return found == candidate.parameters.end() ? 1 : found->second;
}

kernels::Problem problem_of(const Form& form) {
  return {{}, form.dtype, form.value_bytes(), form.precision};
}

class Sweep : public testing::TestWithParam<Subject> {
 protected:
  const kernels::Template& owner_ = kernels::find_template(GetParam().template_name);
  const bool is_gemm_ = owner_.family == "gemm";
  Random random_{std::stoull(support::fingerprint(GetParam().name()), nullptr, 16)};

  static bool uses_matrix_units() { return GetParam().variant.ends_with("ma"); }

  /// Consecutive samples, also across templates, cycle through the folds and the placements.
  Form draw_form(size_t sample, size_t samples) {
    const size_t turn =
        sample + samples * (&owner_ - kernels::registry().data() + GetParam().round);
    Form form{owner_.name};
    form.fold = static_cast<Fold>(turn % fold_count);
    form.placements.fill(static_cast<Placement>(turn % placement_count));
    if (draw(random_, 0, 2) == 0)
      form.placements[draw(random_, 0, 2)] = static_cast<Placement>(random_() % placement_count);
    form.epilogue = static_cast<Epilogue>(draw(random_, 0, 2));
    if (sample % 3 == 1 && device_info().has_float64) form.dtype = float64;
    if (sample % 3 == 2)
      form.dtype = pick<DType>(random_, {float32, float16, bfloat16, int32, int64, int8, uint8});
    if (uses_matrix_units()) {
      constexpr std::array dtypes{float16, float32, bfloat16, float32, float64};
      form.dtype = dtypes[sample % (GetParam().variant == "mma" ? 5 : 4)];
      if (form.dtype == float32)
        form.precision =
            random_() % 2 == 0 || GetParam().variant == "tma" ? Precision::tf32 : Precision::tf32x3;
    }
    return form;
  }

  /// Mostly what the tuner tries; sometimes a small or odd value that a user might.
  int64_t draw_value(const kernels::Parameter& parameter) {
    if (draw(random_, 0, parameter.compiled ? 5 : 1) > 0) return pick(random_, parameter.searched);
    const auto odd = parameter.compiled ? pick<int64_t>(random_, {0, 1, 2, 3, 5})
                                        : pick<int64_t>(random_, {0, 1, 2, 3, 5, 9, 20});
    return std::clamp(odd, parameter.minimum, parameter.maximum);
  }

  /// What one group covers at a time.
  Sizes tile_of(const Candidate& c) const {
    if (c.parameters.contains("left")) return {value_of(c, "left"), value_of(c, "right"), 32};
    if (c.parameters.contains("tile_m")) return {value_of(c, "tile_m"), value_of(c, "tile_n"), 32};
    const int64_t lanes = is_gemm_ ? 1 : value_of(c, "vector_width");
    return {value_of(c, "group_m") * value_of(c, "item_m"),
            value_of(c, "group_n") * value_of(c, "item_n") * lanes, value_of(c, "slab")};
  }

  /// Whether the device would take too long to compile or to interpret it.
  bool is_costly(const Candidate& c) const {
    const Sizes tile = tile_of(c);
    if (is_simulated()) return tile.m * tile.n * tile.k > (is_gemm_ ? 1 << 14 : 1 << 11);
    const int64_t unrolled = value_of(c, "item_m") * value_of(c, "item_n") * value_of(c, "unroll");
    const int64_t items = value_of(c, "group_m") * value_of(c, "group_n");
    const bool stages_much = tile.k > 1 && (tile.m + tile.n) * tile.k > 6 * items;
    return compiles_slowly() && GetParam().round == 0 &&
           (unrolled > (is_gemm_ ? 256 : 16) || stages_much);
  }

  bool is_valid(const Candidate& candidate, const Form& form) const {
    return !kernels::find_fault(owner_, candidate, device_info(), problem_of(form));
  }

  /// Whether the variant under test can run at all.
  bool is_offered(const core::DeviceInfo& device, const Form& form) const {
    return GetParam().variant.empty() ||
           !kernels::find_unmet_requirement(owner_.variant(GetParam().variant), device,
                                            problem_of(form));
  }

  /// Draws anew either all parameters, or those that need no compiling.
  Candidate redraw(Candidate candidate, const Form& form, bool all) {
    for (int attempt = 0; attempt < 1000000; ++attempt) {
      for (const kernels::Parameter& parameter : owner_.variant(candidate.variant).parameters) {
        if (all || !parameter.compiled)
          candidate.parameters[parameter.name] = draw_value(parameter);
      }
      if (is_valid(candidate, form) && !(all && is_costly(candidate))) return candidate;
    }
    throw std::runtime_error("the device can run no candidate of " + candidate.variant);
  }

  /// Within two of a power of two, or of a multiple of the tile; at least 2, and about `most`.
  int64_t draw_extent(int64_t tile, int64_t most, Placement placement, int64_t width) {
    int64_t centre = floor_power_of_two(most) >> pick<int>(random_, {0, 0, 1, 1, 2, 3, 5});
    if (tile <= most && draw(random_, 0, 2) == 0)
      centre = tile * draw(random_, 1, std::min<int64_t>(most / tile, 5));
    const int64_t extent = std::max<int64_t>(centre + draw(random_, -2, 2), 2);
    // Extents of one kind share a kernel.
    if (placement == Placement::dense) return round_up(extent, uses_matrix_units() ? 8 : width);
    if (uses_matrix_units() && draw(random_, 0, 1) == 0) return round_up(extent, 8);
    return placement == Placement::padded && compiles_slowly() ? extent | 1 : extent;
  }

  /// Each axis in turn is the long one.
  Sizes draw_sizes(const Form& form, const Sizes& tile, int64_t width, size_t turn, bool batched) {
    std::vector<std::string> axes = owner_.sizes;
    std::erase(axes, "batch");
    std::rotate(axes.begin(), axes.begin() + turn % axes.size(), axes.end());
    Sizes sizes;
    if (batched && (axes.size() > 1 || owner_.exercise.accumulates))
      sizes.batch = draw(random_, 2, 3);
    const int64_t volume =
        is_simulated() ? (is_gemm_ ? 1 << 15 : 1 << 12) : (is_gemm_ ? 1 << 23 : 1 << 17);
    int64_t left = volume / sizes.batch;
    for (size_t at = 0; at < axes.size(); ++at) {
      const std::string& axis = axes[at];
      // A thin product costs as much as a whole tile does.
      int64_t others = 1;
      for (size_t later = at + 1; later < axes.size(); ++later)
        others *= std::max<int64_t>(tile[axes[later]], 4);
      const int64_t most = std::max(left / others, std::min(2 * tile[axis], left));
      sizes[axis] = draw_extent(tile[axis], is_gemm_ ? std::min<int64_t>(most, 4096) : most,
                                form.placements[0], width);
      left = std::max<int64_t>(left / sizes[axis], 2);
    }
    return sizes;
  }

  /// Splits end in their last group where the device allows it; every other sample forbids that.
  Context context_for(size_t sample, const Form& form) const {
    core::DeviceInfo info = device_info();
    info.groups_share_results = info.groups_share_results && sample % 2 == 0;
    return new_context(is_offered(info, form) ? info : device_info());
  }

  /// Returns the step that ran; nothing if the kernel needs more registers or rounds than it gets.
  std::optional<StepInfo> check(const Context& context, const Form& form,
                                const Candidate& candidate, const Sizes& sizes) {
    SCOPED_TRACE(describe(form, sizes) + "\n" + to_string(candidate));
    context.queue().set_override(owner_.name, form.dtype, candidate);
    try {
      const Trial trial = run_trial(context, form, sizes, random_);
      EXPECT_TRUE(trial.verdict) << "in " << trial.steps.at(0).launches << " launches";
      EXPECT_EQ(trial.steps.size(), 1);
      EXPECT_EQ(trial.steps[0].template_name, owner_.name);
      EXPECT_EQ(trial.steps[0].candidate, candidate);
      return trial.steps[0];
    } catch (const DeviceError& error) {
      if (cuts_long_loops() && contains(error.what(), {"65,535"})) return std::nullopt;
      const bool large = value_of(candidate, "group_m") * value_of(candidate, "group_n") > 256;
      EXPECT_TRUE(large && contains(error.what(), {"launching"})) << error.what();
      return std::nullopt;
    }
  }

  void check_sizes(Candidate candidate, const Form& form, size_t sample, bool vary) {
    const Context context = context_for(sample, form);
    const bool batched = draw(random_, 0, 2) == 0;
    for (size_t turn = 0; turn < (is_simulated() ? 3 : 6) && !HasFailure(); ++turn) {
      if (vary) candidate = redraw(candidate, form, false);
      const int64_t width = value_of(candidate, "vector_width");
      if (!check(context, form, candidate,
                 draw_sizes(form, tile_of(candidate), width, turn, batched)))
        return;
    }
  }
};

using Variants = Sweep;
using Templates = Sweep;
using Products = Sweep;
using Reductions = Sweep;
using Sums = Sweep;

TEST_P(Variants, SampledCandidatesAreRight) {
  const size_t samples = uses_matrix_units() ? 12 : !compiles_slowly() ? 6 : is_gemm_ ? 2 : 3;
  for (size_t sample = 0; sample < samples; ++sample) {
    // So that two samples a template still reach every kind of dtype.
    const size_t skipped = samples == 2 && owner_.name.ends_with('t') ? sample : 0;
    const Form form = draw_form(sample + skipped, samples);
    if (!is_offered(device_info(), form)) GTEST_SKIP() << "the device cannot run this variant";
    check_sizes(redraw({GetParam().variant, {}}, form, true), form, sample, true);
  }
}

TEST_P(Templates, UntunedChoicesAreRight) {
  const size_t samples = compiles_slowly() ? 1 : 3;
  for (size_t sample = 0; sample < samples; ++sample) {
    const Form form = draw_form(sample, samples);
    for (size_t turn = 0; turn < 3; ++turn) {
      const Sizes sizes = draw_sizes(form, is_gemm_ ? Sizes{32, 32, 8} : Sizes{}, 16, turn, false);
      const Trial trial = run_trial(shared_context(), form, sizes, random_);
      EXPECT_TRUE(trial.verdict) << describe(form, sizes) << "\n"
                                 << to_string(trial.steps.at(0).candidate);
      EXPECT_EQ(trial.steps.at(0).origin, "untuned");
    }
  }
}

TEST_P(Templates, PositionalSetsAreRight) {
  constexpr int64_t local = fetch_from_local;
  constexpr int64_t strided = fetch_from_global_strided;
  constexpr int64_t contiguous = fetch_from_global_contiguous;
  std::vector<std::vector<int64_t>> sets;
  if (is_gemm_) {
    for (const int64_t a : {local, strided, contiguous}) {
      for (const int64_t b : {local, strided, contiguous}) {
        const int64_t width = pick<int64_t>(random_, {1, 2, 4});
        const int64_t load_x = pick<int64_t>(random_, {2, 4, 8, 16});
        sets.push_back({width, 4, 8, 8, draw(random_, 1, 3), 4, draw(random_, 1, 2), 4, a, b,
                        load_x, 32 / load_x});
      }
    }
    sets.push_back({1, 8, 16, 8, 1, 4, 1, 4, 8, 8});
  } else if (owner_.sizes.size() == 1) {
    sets = {{4, 64, 5, strided}, {2, 32, 7, contiguous}, {1, 128, 256}};
  } else {
    sets = {{4, 8, 8, 3, 2, strided}, {2, 4, 8, 2, 3, contiguous}, {1, 16, 8, 32, 4}};
  }
  // Where compiling is slow, the templates share the sets out among them.
  const size_t stride = !compiles_slowly() ? 1 : is_gemm_ ? 4 : 3;
  const size_t first = (&owner_ - kernels::registry().data() + GetParam().round) % stride;
  for (size_t at = first; at < sets.size(); at += stride) {
    check_sizes(make_positional_candidate(owner_.name, sets[at]), draw_form(at, 1), at, false);
  }
}

/// A product with a long K, split by hand: each variant ends it in one kernel and in two.
TEST_P(Products, SplitsAreRightHoweverTheyEnd) {
  Candidate candidate = make_candidate(owner_.name, {GetParam().variant, {}});
  const Parameters small{{"group_m", 4},          {"group_n", 4}, {"item_m", 2},  {"item_n", 8},
                         {"unroll", 2},           {"slab", 4},    {"block_m", 8}, {"block_n", 16},
                         {"block_k", 16},         {"tile_m", 64}, {"tile_n", 64}, {"warpgroups", 1},
                         {"last_group_kib", 1024}};
  for (const auto& [name, value] : small) {
    if (candidate.parameters.contains(name)) candidate.parameters[name] = value;
  }
  const Form form{owner_.name,
                  uses_matrix_units() ? float16 : float32,
                  {Placement::shifted, Placement::shifted, Placement::shifted},
                  Fold::sum,
                  Epilogue::update};
  if (!is_offered(device_info(), form)) GTEST_SKIP() << "the device cannot run this variant";
  for (const size_t sample : {0, 1}) {
    const bool in_one = sample == 0;
    if (in_one && !device_info().groups_share_results) continue;
    const Context context = context_for(sample, form);
    for (const int64_t ways : {2, 3, 17}) {
      candidate.parameters.at("split_k") = ways;
      const auto step =
          check(context, form, candidate, {9, 35, uses_matrix_units() ? 1100 : 290, 2});
      EXPECT_GT(step.value().workspace_bytes, 0);
      EXPECT_EQ(step.value().launches, in_one ? 1 : 2);
    }
    if (!candidate.parameters.contains("split_tail")) continue;

    // Two waves of five tiles, and two tiles left over.
    core::DeviceInfo info = device_info();
    info.compute_units = 5;
    info.groups_share_results = in_one;
    Candidate tailed = candidate;
    for (const auto& [name, value] : Parameters{{"split_k", 0}, {"split_tail", 1}, {"fill", 1}})
      tailed.parameters.at(name) = value;
    const Sizes tile = tile_of(tailed);
    const auto step = check(new_context(info), form, tailed,
                            {2 * tile.m - 1, 3 * tile.n - 1, 50 * tile.k + 1, 2});
    EXPECT_EQ(step.value().workspace_bytes, 2 * 2 * tile.m * tile.n * 4);
  }
}

TEST_P(Reductions, SplitsAreRightHoweverTheyEnd) {
  const bool down = owner_.name == "reduce_2d_cols";
  const bool flat = owner_.sizes.size() == 1;
  Candidate candidate = make_candidate(owner_.name, {GetParam().variant, {}});
  candidate.parameters.at("group_n") = std::min<int64_t>(value_of(candidate, "group_n"), 8);
  const int64_t length = is_simulated() ? 601 : 20001;
  const Sizes sizes = down ? Sizes{length, 5} : Sizes{flat ? 1 : 5, length};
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

TEST_P(Sums, SampledCandidatesAreAccurate) {
  const Form form{owner_.name, device_info().has_float64 && random_() % 3 == 0 ? float64 : float32};
  if (!is_offered(device_info(), form)) GTEST_SKIP() << "the device cannot run this variant";
  if (is_simulated()) GTEST_SKIP() << "too slow to interpret";
  for (size_t sample = 0; sample < (compiles_slowly() ? 1 : 6); ++sample) {
    Candidate candidate;
    // A larger group may need more registers than the device has.
    do {
      candidate = redraw({GetParam().variant, {}}, form, true);
    } while (value_of(candidate, "group_m") * value_of(candidate, "group_n") > 256);
    const Context context = context_for(random_() % 2, form);
    EXPECT_TRUE(sums_accurately(context, owner_.name, candidate, form.dtype));
  }
}

/// On a CPU, the rows of a band merge their lanes in pairs of vectors.
TEST(Bands, AreRightWithOddCountsAndMoreRowsThanLanes) {
  const Context context = new_context();
  Random random(7);
  for (const auto& [width, rows] : {std::pair(2, 5), {16, 3}}) {
    const Candidate candidate{"contiguous", {{"vector_width", width}, {"item_m", rows}}};
    context.queue().set_override("reduce_2d_rows", float32, candidate);
    for (const Sizes& sizes : {Sizes{2, 32}, Sizes{37, 48}, Sizes{16, 51}})
      EXPECT_TRUE(run_trial(context, {"reduce_2d_rows"}, sizes, random).verdict) << width;
  }
}

std::vector<Subject> sums_and_scans() {
  std::vector<Subject> all = subjects(true, "reduce");
  for (const Subject& scan : subjects(true, "scan")) all.push_back(scan);
  return all;
}

std::vector<Subject> split_products() {
  std::vector<Subject> all = subjects(true, "gemm");
  // How a split ends does not depend on how the operands lie.
  std::erase_if(all, [](const Subject& s) { return s.template_name != "gemm_nt" || s.round > 0; });
  return all;
}

std::string subject_name(const testing::TestParamInfo<Subject>& info) { return info.param.name(); }

INSTANTIATE_TEST_SUITE_P(Sweep, Variants, testing::ValuesIn(subjects(true)), subject_name);
INSTANTIATE_TEST_SUITE_P(Sweep, Templates, testing::ValuesIn(subjects(false)), subject_name);
INSTANTIATE_TEST_SUITE_P(Sweep, Products, testing::ValuesIn(split_products()), subject_name);
INSTANTIATE_TEST_SUITE_P(Sweep, Reductions, testing::ValuesIn(subjects(true, "reduce")),
                         subject_name);
INSTANTIATE_TEST_SUITE_P(Sweep, Sums, testing::ValuesIn(sums_and_scans()), subject_name);

}  // namespace
}  // namespace tilewright::test
