// The variant `tma`, which only a Hopper GPU can run. The device is told that it has three compute
// units, so that each persistent group takes many shares.
#include "templates/gemm/sizes.hpp"
#include "tests/templates/trial.hpp"

namespace tilewright::test {
namespace {

class Tma : public testing::TestWithParam<std::tuple<std::string, DType>> {
 protected:
  void SetUp() override {
    if (core::ptx_architecture(device_info()) != 90) GTEST_SKIP() << "this needs a GPU of sm_90";
  }

  static Context small_context(bool groups_share_results = true) {
    core::DeviceInfo info = device_info();
    info.compute_units = 3;
    info.groups_share_results = groups_share_results;
    return new_context(info);
  }

  void select(const Context& context, Parameters parameters) const {
    parameters["vector_width"] = 16 / static_cast<int64_t>(size_of(dtype_));
    context.queue().set_precision(Precision::tf32);
    context.queue().set_override(name_, dtype_, {"tma", std::move(parameters)});
  }

  /// Whole tiles, and split ones, which end in one kernel and in two.
  void check(Parameters parameters, std::array<Placement, 3> placements, Epilogue epilogue,
             const kernels::ProductSizes& product) {
    const Sizes sizes = product.named();
    const Form form{name_, dtype_, placements, "matmul", epilogue, Precision::tf32};
    for (const auto& [ways, may_count] : {std::pair(1, true), {0, true}, {2, true}, {3, false}}) {
      const Context context = small_context(may_count);
      parameters["split_k"] = ways;
      select(context, parameters);
      const Trial trial = run_trial(context, form, sizes, random_);
      ASSERT_TRUE(trial.verdict) << describe(form, sizes) << "\n"
                                 << to_string(trial.steps.at(0).candidate);
    }
  }

  const std::string name_ = std::get<0>(GetParam());
  const DType dtype_ = std::get<1>(GetParam());
  Random random_{7};
};

using enum Placement;

TEST_P(Tma, StoresBareProducts) {
  check({{"right", 256}}, {dense, dense, dense}, Epilogue::none, {296, 328, 200, 2});
  check({{"left", 64}, {"right", 96}, {"warpgroups", 1}, {"stages", 8}}, {padded, padded, padded},
        Epilogue::none, {13, 264, 1001});
}

TEST_P(Tma, DefersEpilogues) {
  check({{"right", 256}}, {padded, padded, padded}, Epilogue::bias, {301, 523, 197});
  check({{"left", 256}, {"right", 96}, {"stages", 3}}, {dense, dense, shifted}, Epilogue::update,
        {520, 264, 24, 2});
}

TEST_P(Tma, StagesWhatTheCopyEngineCannotTake) {
  check({}, {shifted, padded, padded}, Epilogue::none, {150, 280, 331, 2});
  check({{"right", 64}}, {padded, upside_down, dense}, Epilogue::bias, {144, 280, 328});
}

TEST_P(Tma, SharesAFactorAmongABatchAndKeepsWideSums) {
  const Context context = small_context();
  select(context, {});
  constexpr int64_t side = 136;
  Values a(3 * side * side);
  Values b(side * side);
  for (Values* values : {&a, &b}) {
    for (double& value : *values) value = static_cast<double>(draw(random_, -30, 30));
  }
  const bool a_turned = name_[5] == 't';
  const bool b_turned = name_[6] == 't';
  Values expected(a.size());
  for (int64_t at = 0; at < std::ssize(expected); ++at) {
    const int64_t i = at / side % side;
    const int64_t j = at % side;
    for (int64_t p = 0; p < side; ++p) {
      expected[at] += a[at - i * side - j + (a_turned ? p * side + i : i * side + p)] *
                      b[b_turned ? j * side + p : p * side + j];
    }
  }
  const Array left = upload(a, {3, side, side}, dtype_, context);
  const Array right = upload(b, {side, side}, dtype_, context);
  const Array product = matmul_as(float32, a_turned ? transpose(left, {0, 2, 1}) : left,
                                  b_turned ? right.T() : right);
  EXPECT_EQ(explain(product).at(0).candidate.variant, "tma");
  EXPECT_EQ(download(product), expected);
}

// Each launch writes its tensor maps where the one before had others.
TEST_P(Tma, NeverUsesTheMapsOfAnEarlierLaunch) {
  const Context context = new_context();
  select(context, {{"left", 64}, {"right", 64}, {"warpgroups", 1}});
  constexpr int64_t side = 704;
  const auto turned = [&](size_t letter, const Array& x) {
    return name_[letter] == 't' ? x.T() : x;
  };
  std::vector<Array> factors;
  for (const int value : {1, 2, 4})
    factors.push_back(full({side, side}, value, dtype_, context).copy());
  std::vector<Array> products(200);
  for (size_t at = 0; at < products.size(); ++at) {
    products[at] = dot(turned(5, factors[at % 3]), turned(6, factors[at % 3]));
    evaluate(products[at]);
  }
  for (size_t at = 0; at < products.size(); ++at)
    ASSERT_TRUE(all(products[at] == (side << 2 * (at % 3))).item<bool>()) << at;
}

INSTANTIATE_TEST_SUITE_P(Units, Tma,
                         testing::Combine(testing::Values("gemm_nn", "gemm_nt", "gemm_tn",
                                                          "gemm_tt"),
                                          testing::Values(float16, bfloat16, float32)));

}  // namespace
}  // namespace tilewright::test
