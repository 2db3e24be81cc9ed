// Convolution and pooling: the sweep's cases, and random layers with the parameters that users get.
#include <tilewright/nn.hpp>

#include "support/text.hpp"
#include "tests/templates/images.hpp"
#include "tests/templates/product_cases.hpp"
#include "tests/templates/trial.hpp"

namespace tilewright::test {
namespace {

/// The window depends on the form alone, so that all its sizes run one kernel.
LayerUse layer_for(const Form& form, Layer kind, int64_t places) {
  Random random(std::stoull(support::fingerprint(describe(form, {})), nullptr, 16));
  return draw_layer(random, kind, pick<size_t>(random, {1, 2, 2, 3}), places);
}

class ConvCases : public ProductCases {
 public:
  using ProductCases::ProductCases;

  std::vector<std::string> uses() const override { return {"layer"}; }
  int64_t longest() const override { return 600; }

  /// Weights that are not dense would be copied by a further step.
  Case pose_exercise(const Ingredients& given) const override {
    Form dense = given.form;
    dense.placements[1] = Placement::dense;
    return ProductCases::pose_exercise({given.context, dense, given.sizes, given.random});
  }

  Case pose(const Ingredients& given) const override {
    const auto [m, n, k, batch] = kernels::product_sizes(given.sizes);
    const bool is_last = tmpl_.name == "conv_last";
    LayerUse use = layer_for(given.form, Layer::convolution, is_last ? m : n);
    use.has_channels_last = is_last;
    use.groups = batch;
    use.filters = is_last ? n : m;
    use.channels = std::max<int64_t>(k / core::count(use.window.taps), 2);
    // Whole runs of channels have a path of their own. On a GPU, others are padded by further
    // steps.
    if (k % 2 == 0 || (is_last && batch == 1 && given.context.device().is_gpu()))
      use.channels = round_up(use.channels, is_simulated() ? 8 : 16);
    if (is_last && use.window.is_identity()) use.window.after[0] = 1;
    return pose_layer(given, use);
  }
};

class WindowCases : public Cases {
 public:
  using Cases::Cases;

  std::vector<std::string> uses() const override {
    return {"depthwise", "max", "avg", "depthwise"};
  }
  int64_t longest() const override { return 64; }
  Sizes tile_of(const Candidate& c) const override {
    return {{"H", value_of(c, "item_y")},
            {"W", value_of(c, "item_x")},
            {"C", value_of(c, "vector_width")}};
  }
  bool is_costly(const Candidate& c) const override { return tile_of(c).volume() > 32; }

  Case pose(const Ingredients& given) const override {
    const std::string& name = given.form.use;
    const Layer kind = name == "max"   ? Layer::max_pool
                       : name == "avg" ? Layer::avg_pool
                                       : Layer::convolution;
    LayerUse use = layer_for(given.form, kind, given.sizes["H"] * given.sizes["W"]);
    use.has_channels_last = given.form.epilogue != Epilogue::update;
    use.groups = given.sizes["C"];
    use.filters = kind == Layer::convolution ? given.sizes["batch"] : 1;
    return pose_layer(given, use);
  }
};

const bool has_conv_cases = register_cases<ConvCases>("conv");
const bool has_window_cases = register_cases<WindowCases>("window");

/// The test device, taken for a CPU or for a GPU.
class Layers : public testing::TestWithParam<bool> {
 protected:
  void SetUp() override {
    if (!GetParam() && !core::favors_long_loops(device_info())) GTEST_SKIP() << "this needs a CPU";
  }

  std::vector<StepInfo> check(const LayerUse& use, DType dtype = float32,
                              Placement placement = Placement::dense,
                              Precision precision = Precision::ieee) {
    const Form form{"", dtype, {placement, placement, placement}, "", Epilogue::bias, precision};
    const Sizes sizes;
    const Ingredients given{context_, form, sizes, random_};
    const Trial trial = run_trial(given, pose_layer(given, use));
    EXPECT_TRUE(trial.verdict) << name_of(dtype) << ", " << describe(use) << "\n"
                               << to_string(trial.steps.back().candidate);
    return trial.steps;
  }

  Array row(const Values& values) const {
    return upload(values, {1, 1, std::ssize(values)}, float32, context_);
  }

  Context context_ = context_as(GetParam());
  Random random_{GetParam() ? 3U : 4U};
};

TEST_P(Layers, RandomGeometryIsRight) {
  const int count = rounds() * (compiles_slowly() || is_simulated() ? 6 : 24);
  for (int at = 0; at < count; ++at) {
    const Layer kind = at % 6 == 2   ? Layer::max_pool
                       : at % 6 == 5 ? Layer::avg_pool
                                     : Layer::convolution;
    LayerUse use = draw_layer(random_, kind, draw(random_, 1, 3), is_simulated() ? 12 : 400);
    use.has_channels_last = at % 2 == 0;
    use.groups = draw(random_, 1, kind == Layer::convolution ? 3 : 20);
    if (kind == Layer::convolution) {
      use.channels = pick<int64_t>(random_, {1, 3, 4, is_simulated() ? 2 : 32});
      use.filters = draw(random_, 1, is_simulated() ? 5 : 70);
    }
    check(use, pick<DType>(random_, {float32, float32, float16, bfloat16}),
          static_cast<Placement>(random_() % placement_count),
          pick<Precision>(random_, {Precision::ieee, Precision::tf32, Precision::tf32x3}));
  }
}

TEST_P(Layers, ANetworksLayersAreRightAndOneStepEach) {
  if (is_simulated()) GTEST_SKIP() << "too slow to interpret";
  using kernels::Window;
  const DType dtype = device_info().is_cpu ? float32 : bfloat16;
  for (const bool is_last : {false, true}) {
    const std::vector<std::pair<LayerUse, std::string>> layers{
        {{Layer::convolution, Window::centered({3, 3}), {28, 28}, 3, 1, 32, 80, is_last}, "conv"},
        {{Layer::convolution, Window::centered({1, 1}), {12, 12}, 2, 1, 48, 64, is_last},
         is_last ? "gemm" : "conv"},
        {{Layer::convolution, Window::centered({3, 3}, 2), {57, 56}, 2, 48, 1, 1, is_last},
         "window"}};
    for (const auto& [use, family] : layers) {
      const std::vector<StepInfo> steps = check(use, dtype);
      EXPECT_EQ(steps.size(), 1) << describe(use);
      EXPECT_TRUE(steps[0].template_name.starts_with(family)) << steps[0].template_name;
    }
  }
}

TEST_P(Layers, PaddingIsUnevenAndUntouchedByFusedWork) {
  EXPECT_EQ(download(nn::conv1d(row({1, 2, 3, 4, 5}), row({1, 1}), std::nullopt, 2, {{0, 1}})),
            (Values{3, 7, 5}));
  EXPECT_EQ(download(nn::conv1d(exp(row({0, 0, 0})), row({1, 1, 1}), std::nullopt, 1, "same")),
            (Values{2, 3, 2}));
  EXPECT_EQ(download(nn::avg_pool1d(exp(row({0, 0, 0})), 2, 2, 1)), (Values{0.5, 1}));
  EXPECT_EQ(download(nn::max_pool1d(-row({1, 2, 3}), 2, 1, 1)), (Values{-1, -1, -2, -3}));
}

INSTANTIATE_TEST_SUITE_P(Untuned, Layers, testing::Bool(),
                         [](const auto& info) { return info.param ? "gpu" : "cpu"; });

}  // namespace
}  // namespace tilewright::test
