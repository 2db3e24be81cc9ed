// Pending results that the user keeps, over inputs that the user drops.
#include <deque>

#include <tilewright/algorithms.hpp>

#include "tests/support/support.hpp"

namespace tilewright::test {
namespace {

constexpr int64_t batch_bytes = 1 << 20;
constexpr int64_t length = batch_bytes / sizeof(float);
constexpr int batches = 120;

class SmallResults : public testing::Test {
 protected:
  /// Zeros after a first element.
  Array batch(int first) {
    host_[0] = static_cast<float>(first);
    Array made = array(host_.data(), length, {length}, float32, context_);
    most_batches_ = std::max(most_batches_, context_.statistics().bytes_in_use / batch_bytes);
    return made;
  }

  const Context context_ = new_context();
  std::vector<float> host_ = std::vector<float>(length);
  /// The most memory that was in use at once.
  int64_t most_batches_ = 0;
};

TEST_F(SmallResults, LetTheirInputsGo) {
  const Array weights = upload(Values(length, 1), {}, float32, context_);
  const std::vector<std::function<Array(const Array&)>> summaries{
      [](const Array& x) { return sum(x); }, [](const Array& x) { return x[0] * 1; },
      [&](const Array& x) { return dot(x, weights) + 0; }};
  for (const auto& summary : summaries) {
    std::vector<Array> kept(batches);
    for (int at = 0; at < batches; ++at) kept[at] = summary(batch(at));
    EXPECT_LT(most_batches_, 48);
    EXPECT_TRUE(kept[batches - 16].is_pending());
    for (int at = 0; at < batches; ++at) ASSERT_EQ(kept[at].item<int>(), at);
  }
}

TEST_F(SmallResults, LetGoOfAnInputThatTheyShareAndThatIsDroppedLater) {
  std::deque<Array> window;
  std::vector<Array> kept;
  for (int at = 0; at < batches; ++at) {
    window.push_back(batch(at));
    for (int factor = 0; factor < 20; ++factor) kept.push_back(window.back()[0] * factor);
    if (window.size() > 20) window.pop_front();
  }
  EXPECT_LT(most_batches_, 20 + 48);
  for (int at = 0; at < batches; ++at) ASSERT_EQ(kept[20 * at + 3].item<int>(), 3 * at);
}

TEST_F(SmallResults, StayPendingWhileTheyCostLittle) {
  const Array held = batch(1);
  std::vector<Array> kept;
  for (int at = 0; at < batches; ++at) {
    kept.push_back(sum(held));
    kept.push_back(sum(counting({2048}, context_)));
  }
  EXPECT_EQ(context_.statistics().launches, 0);
}

TEST_F(SmallResults, ThatCannotBeComputedFailOnlyTheirReader) {
  const Functor broken({}, {"x"}, "return undeclared;");
  const Array bad = sum(transformed(batch(0), float32, broken).array());
  std::vector<Array> kept(batches);
  for (int at = 0; at < batches; ++at) kept[at] = sum(batch(at));
  EXPECT_LT(most_batches_, 48);
  EXPECT_TRUE(bad.is_pending());
  EXPECT_ERROR(ValueError, bad.item(), "undeclared");
}

}  // namespace
}  // namespace tilewright::test
