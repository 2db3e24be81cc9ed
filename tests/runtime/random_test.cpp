// The generator against Random123's Philox, and its numbers in statements.
#include "tests/templates/guarded.hpp"

#if __has_include(<Random123/philox.h>)
#include <Random123/philox.h>
#define TILEWRIGHT_HAS_RANDOM123
#endif

namespace tilewright::test {
namespace {

std::vector<uint64_t> words_at(const std::vector<uint64_t>& places, uint64_t key) {
  return Function("philox")(array(places, shared_context()), key).to_vector<uint64_t>();
}

TEST(RandomNumbers, StartWithPhiloxsKnownAnswer) {
  EXPECT_EQ(words_at({0, 1, 2, 3}, 0),
            (std::vector<uint64_t>{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}));
}

#ifdef TILEWRIGHT_HAS_RANDOM123
TEST(RandomNumbers, AreThoseOfRandom123InBlocksAndOutOfThem) {
  Random random(3);
  std::vector<uint64_t> places(1001), expected;
  const uint64_t key = random();
  for (size_t at = 0; at < places.size(); ++at) {
    const uint64_t place = places[at] = at < 500 ? (uint64_t{1} << 34) - 256 + at : random();
    const auto half = [](uint64_t word, int which) {
      return static_cast<uint32_t>(word >> 32 * which);
    };
    expected.push_back(r123::Philox4x32()({{half(place / 4, 0), half(place / 4, 1), 0, 0}},
                                          {{half(key, 0), half(key, 1)}})[place % 4]);
  }
  EXPECT_EQ(words_at(places, key), expected);
}
#endif

TEST(RandomNumbers, DependOnTheSeedAndNotOnTheKernel) {
  // SplitMix64 of the seed 0.
  const std::vector<uint64_t> words = words_at({0, 1, 2, 3, 4, 5}, 0xe220a8397b1dcdaf);
  Values expected;
  for (const uint64_t word : words) expected.push_back(static_cast<double>(word >> 8) * 0x1p-24);
  for (const bool is_gpu : {false, true}) {
    const Context context = context_as(is_gpu);
    const Array turned = empty({2, 3}, float32, context).T();
    turned.set(RandomGenerator(0, context).random({3, 2}));
    EXPECT_EQ(download(turned), expected);
    EXPECT_EQ(download(RandomGenerator(0, context).random({1000})[Slice{0, 6}]), expected);
  }
}

TEST(RandomNumbers, AreDrawnAnewByAStatementAndKeptByTheirExpression) {
  const RandomGenerator generator(5, shared_context()), twin(5, shared_context());
  const Array drawn = generator.random({64}), target = empty({64}, float32, shared_context());
  const Statement statement = assign(target, drawn);
  const Values first = download(twin.random({64}));
  EXPECT_EQ(download(enqueue(statement).result), first);
  EXPECT_EQ(download(enqueue(statement).result), download(twin.random({64})));
  EXPECT_NE(download(target), first);
  EXPECT_EQ(download(drawn), first);
  EXPECT_EQ(download(generator.random({64})), download(twin.random({64})));
}

}  // namespace
}  // namespace tilewright::test
