// concatenate, stack and diag of a vector, as pending work.
#include <set>

#include "tests/support/support.hpp"

namespace tilewright::test {
namespace {

int64_t launches_in(const std::function<void()>& work) {
  const int64_t before = shared_context().statistics().launches;
  work();
  return shared_context().statistics().launches - before;
}

/// Evaluates it, and checks that `explain` foretold the launches.
int64_t launches_of(const Array& x) {
  EXPECT_TRUE(x.is_pending());
  int64_t foretold = 0;
  for (const StepInfo& step : explain(x)) foretold += step.launches;
  const int64_t launches = launches_in([&] { evaluate(x); });
  EXPECT_EQ(foretold, launches);
  return launches;
}

TEST(Joining, TheWindowsOfAConvolutionAreStackedInOneLaunch) {
  constexpr int64_t side = 18;
  constexpr int64_t kept = side - 6;
  const Array image = counting({2, side, side});
  for (const int64_t axis : {0, 3}) {
    std::vector<Array> windows;
    for (int64_t at = 0; at < 49; ++at)
      windows.push_back(
          image.view({Slice{}, Slice{at / 7, at / 7 + kept}, Slice{at % 7, at % 7 + kept}}));
    const Array stacked = stack(windows, axis);
    EXPECT_EQ(launches_of(stacked), 1);

    const Values found = download(stacked);
    const int64_t count = 2 * kept * kept;
    for (int64_t at = 0; at < 49 * count; ++at) {
      const int64_t window = axis == 0 ? at / count : at % 49;
      const int64_t place = axis == 0 ? at % count : at / 49;
      const int64_t row = place / (kept * kept) * side + place / kept % kept + window / 7;
      ASSERT_EQ(found[at], row * side + place % kept + window % 7) << "element " << at;
    }
  }
}

TEST(Joining, ManyArraysOfOneShapeTakeFewLaunches) {
  std::vector<Array> parts;
  Values expected;
  for (int part = 0; part < 49; ++part) {
    const Values values{1.0 * part, -1.0 * part, 0.5};
    parts.push_back(upload(values));
    expected.insert(expected.end(), values.begin(), values.end());
  }
  const Array joined = concatenate(parts);
  EXPECT_EQ(launches_of(joined), 2);
  EXPECT_EQ(download(joined), expected);
}

TEST(Joining, AListThatGrowsSeldomCompiles) {
  const Context context = new_context();
  std::vector<Array> parts;
  std::set<std::string> sources;
  for (int count = 1; count <= 32; ++count) {
    parts.push_back(count % 5 == 0 ? parts.front() : counting({16}, context));
    for (const StepInfo& step : explain(stack(parts))) sources.insert(step.source);
  }
  EXPECT_LE(sources.size(), 6);
}

TEST(Joining, WorkOnThePartsAndOnAStackIsFused) {
  const Array a = upload({1, 2});
  const Array b = upload({3, 4, 5});
  const Array joined = concatenate({a * 2, b + 1});
  EXPECT_EQ(launches_of(joined), 2);
  EXPECT_EQ(download(joined), (Values{2, 4, 4, 5, 6}));

  const Array sums = sum(stack({a, b[Slice{1}], a}) * 2, 1);
  EXPECT_EQ(launches_of(sums), 1);
  EXPECT_EQ(download(sums), (Values{6, 18, 6}));

  const Array matrix = diag(a) + 1;
  EXPECT_EQ(launches_of(matrix), 1);
  EXPECT_EQ(download(matrix), (Values{2, 1, 1, 3}));
}

TEST(Joining, PartsGoStraightToATargetUnlessTheyReadIt) {
  const Array x = upload({1, 2, 3, 4, 5});
  const Array out = empty({5}, float32, shared_context());
  const auto rotated = [&] { return concatenate({x[Slice{2}], x[Slice{0, 2}]}); };
  EXPECT_EQ(launches_in([&] { out.set(rotated()); }), 2);
  x.set(rotated());
  EXPECT_EQ(download(out), (Values{3, 4, 5, 1, 2}));
  EXPECT_EQ(download(x), (Values{3, 4, 5, 1, 2}));
}

TEST(Joining, AResultMeansItsPartsAsTheyWere) {
  const Array a = upload({1, 2});
  const Array joined = concatenate({a, a});
  a.set(9);
  EXPECT_EQ(download(joined), (Values{1, 2, 1, 2}));
  joined.set(7);
  EXPECT_EQ(download(a), (Values{9, 9}));
}

TEST(Joining, AStatementReadsThePartsAfreshUntilTheResultIsWrittenTo) {
  const Array a = upload({1, 2});
  Array joined = concatenate({a, upload({3})});
  const Statement statement = assign(empty({3}, float32, shared_context()), joined * 2);
  a.set(5);
  EXPECT_EQ(download(enqueue(statement).result), (Values{10, 10, 6}));
  joined[0] = 7;
  joined = Array();
  EXPECT_EQ(download(enqueue(statement).result), (Values{14, 4, 6}));
}

TEST(Joining, HundredsOfUnlikePartsAreJoined) {
  const Array source = counting({3});
  std::vector<Array> parts;
  Values expected;
  for (int64_t part = 0; part < 700; ++part) {
    parts.push_back(source[Slice{0, part % 4}]);
    for (int64_t at = 0; at < part % 4; ++at) expected.push_back(static_cast<double>(at));
  }
  EXPECT_EQ(download(concatenate(parts)), expected);
}

}  // namespace
}  // namespace tilewright::test
