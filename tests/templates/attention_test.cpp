// `nn::attention` with the parameters that users get. The sweep tries the others.
#include <cmath>

#include <tilewright/nn.hpp>

#include "kernel/candidate.hpp"
#include "templates/attention/attention.hpp"
#include "tests/support/graphs.hpp"
#include "tests/templates/attention_cases.hpp"
#include "tests/templates/trial.hpp"

namespace tilewright::test {
namespace {

using nn::attention;

/// Checks a use against the host, and says how it ran.
StepInfo run_use(const Context& context, const AttentionUse& use, DType dtype = float32,
                 Placement placement = Placement::dense, Epilogue epilogue = Epilogue::none) {
  const Form form{"attention", dtype, {placement, placement, placement}, "", epilogue};
  const Sizes sizes;
  Random random(use.keys);
  const Ingredients given{context, form, sizes, random};
  const Trial trial = run_trial(given, pose_attention(given, use));
  const StepInfo& step = trial.steps.at(0);
  EXPECT_TRUE(trial.verdict) << use.queries << " queries, " << use.keys << " keys, depth "
                             << use.depth << ": " << to_string(step.candidate);
  EXPECT_EQ(trial.steps.size(), 1);
  return step;
}

/// The test device, taken for a CPU or for a modest GPU.
class AttentionOn : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (is_cpu() && !core::favors_long_loops(device_info())) GTEST_SKIP() << "this needs a CPU";
  }

  static bool is_cpu() { return GetParam() == "cpu"; }
  static Context make_context() {
    core::DeviceInfo info = device_info();
    info.compute_units = 16;
    if (info.is_cpu && !is_cpu()) {
      info.is_cpu = false;
      info.local_memory = std::min<int64_t>(info.local_memory, 32 << 10);
    }
    return new_context(info);
  }

  Array column(const Values& values) const {
    return upload(values, {std::ssize(values), 1}, float32, context_);
  }

  const Context context_ = make_context();
};

TEST_P(AttentionOn, PromptsAreRightAtRaggedAndLongSizes) {
  // Fewer queries than keys, more queries than keys, and few queries with a split.
  for (const auto& [queries, keys] : {std::pair(333, 1030), {301, 130}, {129, 5001}}) {
    const StepInfo step =
        run_use(context_, {queries, keys, 64, 64, 1, 2, 2, true}, float32, Placement::padded);
    EXPECT_EQ(step.candidate.variant, is_cpu() ? "packed" : "tiled");
  }
}

TEST_P(AttentionOn, DepthsMayBeOddAndWiderThanATile) {
  run_use(context_,
          {.queries = 45,
           .keys = 203,
           .depth = 301,
           .value_depth = 259,
           .sharers = 2,
           .mask = Mask::boolean},
          float16, Placement::shifted, Epilogue::bias);
}

TEST_P(AttentionOn, DecodingSplitsALongCache) {
  const StepInfo step = run_use(
      context_, {.keys = 8191, .depth = 128, .key_heads = 2, .sharers = 2, .mask = Mask::added},
      bfloat16, Placement::padded);
  EXPECT_EQ(step.candidate.variant, is_cpu() ? "streamed" : "decoding");
  EXPECT_GT(step.workspace_bytes, 0);
  EXPECT_EQ(step.launches, device_info().groups_share_results ? 1 : 2);
}

TEST_P(AttentionOn, AGrowingCacheCompilesNothing) {
  const Array cache = upload(Values(2 * 3 * 1024 * 64, 0.5), {2, 3, 1024, 64}, float32, context_);
  const Array q = upload(Values(3 * 64, 1), {3, 1, 64}, float32, context_);
  const auto step_at = [&](int64_t keys) {
    const Array seen = cache.view({Slice{}, Slice{}, Slice{0, keys}});
    return attention(q, seen[0], seen[1], std::nullopt, true);
  };
  const StepInfo first = explain(step_at(1)).at(0);
  for (int64_t keys = 2; keys <= 1024; ++keys)
    ASSERT_EQ(explain(step_at(keys)).at(0).source, first.source) << keys;
  for (const int64_t keys : {1, 2, 1024}) EXPECT_EQ(download(step_at(keys)), Values(3 * 64, 0.5));
}

TEST_P(AttentionOn, TheCausalRuleLinesUpTheLastQueryAndTheLastKey) {
  const Array v = column({1, 2, 3, 4});
  const auto causal = [&](const Values& queries, const Values& keys) {
    return download(attention(column(queries), column(keys), v, std::nullopt, true));
  };
  EXPECT_EQ(causal({0}, {1, 2, 3, 4}), Values{2.5});
  const Values found = causal(Values(6, 0), {1, 2, 3, NAN});
  const Values expected{0, 0, 1, 1.5, 2};
  for (size_t at = 0; at < expected.size(); ++at) EXPECT_FLOAT_EQ(found[at], expected[at]) << at;
  EXPECT_TRUE(std::isnan(found[5]));
}

TEST_P(AttentionOn, BlocksThatAreAllHiddenDoNoHarm) {
  constexpr int64_t keys = 4096;
  Values mask(3 * keys, -INFINITY);
  mask[keys - 2] = mask[keys - 1] = 0;
  // The lowest float is a common stand-in for -inf. It absorbs the scores, which are then equal.
  std::fill_n(mask.begin() + 2 * keys, keys, std::numeric_limits<float>::lowest());
  Values v(keys, 1);
  v[keys - 2] = 2;
  v[keys - 1] = keys;
  EXPECT_EQ(download(attention(column({1, 1, 1}), column(Values(keys, 1)), column(v),
                               upload(mask, {3, keys}, float32, context_))),
            (Values{keys / 2.0 + 1, 0, 2}));
}

INSTANTIATE_TEST_SUITE_P(Untuned, AttentionOn, testing::Values("cpu", "gpu"),
                         [](const auto& info) { return info.param; });

TEST(Attention, TheChoicesForNvidiasGpusAreRight) {
  if (device_info().local_memory < 48 << 10) GTEST_SKIP() << "they need more local memory";
  const Template& tmpl = kernels::builtin_templates().at("attention");
  core::DeviceInfo gpu = as_nvidia({}, 75);
  gpu.local_memory = 48 << 10;
  for (const int64_t depth : {64, 128}) {
    const Sizes sizes = kernels::attention::AttentionSizes{140, 333, depth, depth}.named();
    const Context context = new_context();
    context.queue().set_override(tmpl.name, float32,
                                 kernels::untuned(tmpl, gpu, tmpl.problem(sizes, float32)).at(0));
    EXPECT_EQ(value_of(run_use(context, {140, 333, depth}).candidate, "item_q"), 8);
  }
}

TEST(Attention, AComputedMaskAndTheScoresTakeNoMemory) {
  constexpr int64_t length = 1 << 15;
  const Array x = empty({4, length, 64}, float32, shared_context());
  const Array at = arange(0, length, 1, int32, shared_context());
  const std::vector<StepInfo> steps =
      explain(tanh(attention(x, x, x, at.reshape({length, 1}) - at < 256, true)) + x);
  ASSERT_EQ(steps.size(), 1);
  EXPECT_LE(steps[0].workspace_bytes, x.size() * 8);
}

TEST(Attention, MayOverwriteItsOperand) {
  const Array x = counting({2, 40, 4}) / 100;
  evaluate(x);
  const Values expected = download(attention(x, x, x));
  x.set(attention(x, x, x));
  EXPECT_EQ(download(x), expected);
}

TEST(Attention, EmptyAxesWork) {
  const auto of = [](const Shape& q, const Shape& k, const Shape& v) {
    return attention(counting(q), counting(k), counting(v));
  };
  EXPECT_EQ(of({0, 2, 3, 4}, {2, 5, 4}, {2, 5, 6}).shape(), (Shape{0, 2, 3, 6}));
  EXPECT_EQ(of({0, 3, 4}, {0, 5, 4}, {0, 5, 6}).shape(), (Shape{0, 3, 6}));
  EXPECT_EQ(download(of({0, 4}, {5, 4}, {5, 6})), Values{});
  EXPECT_EQ(download(of({3, 4}, {5, 4}, {5, 0})), Values{});
  EXPECT_EQ(download(of({2, 4}, {0, 4}, {0, 2})), Values(4, 0));
  EXPECT_EQ(download(of({2, 0}, {4, 0}, {4, 1})), Values(2, 1.5));
}

TEST(Attention, ErrorsNameWhatDoesNotFit) {
  const auto x = [](const Shape& shape, DType dtype = float32) {
    return empty(shape, dtype, shared_context());
  };
  const Array q = x({2, 6, 3, 8});
  const Array k = x({2, 3, 5, 8});
  EXPECT_ERROR(ValueError, attention(x({8}), k, k), "attention", "q (8,)", "2 to 7 axes");
  EXPECT_ERROR(ValueError, attention(q, x({2, 3, 5, 9}), k), "depth 8", "depth 9");
  EXPECT_ERROR(ValueError, attention(q, k, x({2, 3, 4, 8})), "5 keys and 4 values");
  EXPECT_ERROR(ValueError, attention(q, k, x({2, 6, 5, 8})), "k has 3 heads and v has 6");
  EXPECT_ERROR(ValueError, attention(x({2, 4, 3, 8}), k, k), "3 heads of k do not divide the 4");
  EXPECT_ERROR(ValueError, attention(x({3, 6, 3, 8}), k, k), "(3, 6, 3, 8)", "do not broadcast");
  EXPECT_ERROR(ValueError, attention(q, k, k, x({5, 3})), "mask (5, 3)", "(2, 6, 3, 5)");
  EXPECT_ERROR(ValueError, attention(q, k, k, x({2, 2, 6, 3, 5})), "mask (2, 2, 6, 3, 5)");
  EXPECT_ERROR(TypeError, attention(q, k, x({2, 3, 5, 8}, float16)), "float32 and float16");
  const Array whole = x({3, 5}, int32);
  EXPECT_ERROR(TypeError, attention(whole, whole, whole), "floating", "int32");
  EXPECT_ERROR(TypeError, attention(q, k, k, whole), "mask", "int32");
}

/// The variants that only NVIDIA's GPUs can run. The device is told that it has three compute
/// units, so that each persistent group takes many shares.
class AttentionUnits : public testing::TestWithParam<std::tuple<std::string, DType>> {
 protected:
  void SetUp() override {
    const Template& tmpl = kernels::builtin_templates().at("attention");
    if (const auto lack = kernels::find_unmet_requirement(tmpl.variant(variant_), device_info(),
                                                          tmpl.problem({}, dtype_)))
      GTEST_SKIP() << *lack;
  }

  void check(Parameters parameters, const AttentionUse& use, Placement placement,
             Epilogue epilogue = Epilogue::none) const {
    core::DeviceInfo info = device_info();
    info.compute_units = 3;
    const Context context = new_context(info);
    parameters["tile_d"] = round_up(use.depth, 32);
    parameters["tile_e"] = std::min<int64_t>(round_up(use.value_depth, 32), 256);
    for (const int64_t ways : {1, 3}) {
      parameters["split_k"] = ways;
      context.queue().set_override("attention", dtype_, {variant_, parameters});
      run_use(context, use, dtype_, placement, epilogue);
    }
  }

  const std::string variant_ = std::get<0>(GetParam());
  const DType dtype_ = std::get<1>(GetParam());
  const bool is_mma_ = variant_ == "mma";
};

TEST_P(AttentionUnits, PromptsAreRight) {
  const Parameters usual = is_mma_ ? Parameters{{"bands", 2}} : Parameters{{"in_turns", 1}};
  for (const bool causal : {false, true}) {
    check(usual, {300, 1100, 128, 128, 2, 2, 1, causal}, Placement::dense);
    check(usual, {700, 515, 64, 64, 1, 2, 2, causal}, Placement::padded);
  }
}

TEST_P(AttentionUnits, OtherDepthsAndMasksAreRight) {
  check({{"tile_k", 64}}, {.queries = 150, .keys = 300, .depth = 256, .mask = Mask::added},
        Placement::dense);
  check({}, {.queries = 131, .keys = 300, .depth = 77, .value_depth = 20, .mask = Mask::boolean},
        Placement::padded, Epilogue::bias);
}

TEST_P(AttentionUnits, WhatCannotBeCopiedIsStaged) {
  check({}, {.queries = 200, .keys = 333, .depth = 64, .deviation = -3}, Placement::shifted);
  check({}, {.queries = 30, .keys = 400, .depth = 128, .sharers = 5, .causal = true},
        Placement::dense, Epilogue::update);
}

INSTANTIATE_TEST_SUITE_P(Units, AttentionUnits,
                         testing::Combine(testing::Values("mma", "wgmma"),
                                          testing::Values(float16, bfloat16)));

}  // namespace
}  // namespace tilewright::test
