// What only a process of its own can show: starting, exiting, and the environment.
#include <algorithm>
#include <clocale>
#include <list>
#include <locale>
#include <thread>

#include "profile/writer.hpp"
#include "support/text.hpp"
#include "tests/support/profiles.hpp"
#include "tests/support/support.hpp"

namespace tilewright::test {
namespace {

TEST(Process, ExitsCleanlyWithAStaticArrayAndWorkInFlight) {
  if (is_child()) {
    static Array kept;  // Made before the driver's statics, and so destroyed after them.
    kept = ones({1000}, float32, Context(default_device()));
    kept += cos(kept);
    return;
  }
  const Folder cold;
  EXPECT_TRUE(Child(Child::Variables{{"XDG_CACHE_HOME", cold.path()}}).passes());
}

TEST(Process, ExitsCleanlyWhenAnotherThreadDidTheWork) {
  if (is_child()) {
    std::thread([] { evaluate(sin(ones({1000}))); }).join();
    return;
  }
  const Folder cold;
  EXPECT_TRUE(Child(Child::Variables{{"XDG_CACHE_HOME", cold.path()}}).passes());
}

TEST(Process, EightStartColdOnOneCache) {
  if (is_child()) {
    EXPECT_EQ(download(counting({3}) * 2), (Values{0, 2, 4}));
    return;
  }
  const Folder cache;
  const Child::Variables variables{
      {"XDG_CACHE_HOME", cache.path()}, {"TILEWRIGHT_DISK_CACHE", "1"}, {"TILEWRIGHT_LOG", "1"}};
  std::list<Child> children;
  for (int count = 0; count < 8; ++count) children.emplace_back(variables);
  for (Child& child : children) EXPECT_TRUE(child.passes());

  Child late(variables);
  EXPECT_TRUE(late.passes());
  EXPECT_TRUE(contains(late.output(), {"tilewright: load elementwise_1d"}));
  EXPECT_FALSE(contains(late.output(), {"tilewright: compile"}));
}

TEST(Process, LogsEachCompileAndLaunchOnlyWhenAsked) {
  if (is_child()) {
    const Array x = counting({3});
    x += 1;
    x += 2;
    EXPECT_EQ(download(x), (Values{3, 4, 5}));
    return;
  }
  const auto events = [](const std::string& setting) {
    Child child(Child::Variables{{"TILEWRIGHT_LOG", setting}});
    EXPECT_TRUE(child.passes());
    std::string verbs;
    for (const std::string& line : support::split(child.output(), '\n')) {
      if (line.starts_with("tilewright: ")) verbs += support::split(line, ' ')[1] + " ";
    }
    return verbs;
  };
  EXPECT_EQ(events("1"), "compile launch launch copy ");
  EXPECT_EQ(events("0"), "");
}

TEST(Process, EachDeviceHasItsOwnKernels) {
  if (!is_child()) {
    const Folder cache;
    EXPECT_TRUE(Child(Child::Variables{{"POCL_DEVICES", "pthread basic cpu"},
                                       {"XDG_CACHE_HOME", cache.path()},
                                       {"TILEWRIGHT_DISK_CACHE", "1"}})
                    .passes());
    return;
  }
  const Array x = counting({3}, Context(devices().front()));
  const Array y = counting({3}, Context(devices().back()));
  EXPECT_EQ(download(x * 2), (Values{0, 2, 4}));
  EXPECT_EQ(download(y * 3), (Values{0, 3, 6}));
  EXPECT_EQ(download(x * 4), (Values{0, 4, 8}));
  EXPECT_ERROR(ValueError, x + y, devices().front().name(), devices().back().name());
}

struct DecimalComma : std::numpunct<char> {
  char do_decimal_point() const override { return ','; }
  char do_thousands_sep() const override { return '.'; }
  std::string do_grouping() const override { return "\3"; }
};

TEST(Process, ADecimalCommaChangesNothing) {
  if (!is_child()) {
    // C's locale changes too where the system has a German one, or can make one.
    const Folder locales;
    const std::string make = "localedef -i de_DE -f UTF-8 '" + locales.path("de_DE.UTF-8") + "'";
    const bool made = !on_windows && std::system((make + " >/dev/null 2>&1").c_str()) == 0;
    EXPECT_TRUE(Child(Child::Variables{{"LOCPATH", made ? locales.path() : ""}}).passes());
    return;
  }
  const auto observe = [] {
    const Folder folder;
    profile::Entry entry{"elementwise_1d"};
    entry.candidates = {{"contiguous", {{"fill", 1234}}}};
    entry.shapes = {{{{"N", 2}}, 0, {12.5}}};
    profile::update_entries(folder.path("p.json"), device_info(),
                            [&](const profile::Profile&) { return std::vector{entry}; });
    const Context context = new_context();
    context.load_profile(folder.path("p.json"));
    const Array y = upload({1.5, 2001}, {}, float32, context) * 0.5;
    const StepInfo step = explain(y).at(0);
    EXPECT_EQ(step.candidate.parameters.at("fill"), 1234);
    EXPECT_EQ(download(y), (Values{0.75, 1000.5}));
    return step.source + read_text(folder.path("p.json")) + to_string(y);
  };
  const std::string before = observe();
  std::locale::global(std::locale(std::locale::classic(), new DecimalComma));
  std::setlocale(LC_ALL, "de_DE.UTF-8");
  EXPECT_EQ(observe(), before);
}

TEST(Process, ContextsLeaveNoMemoryBehind) {
  if (!is_child()) {
    EXPECT_TRUE(Child(Child::Variables{{"TILEWRIGHT_DISK_CACHE", "1"}}).passes());
    return;
  }
  // The least of the last few, since a driver's own thread may free a context a little later.
  const auto heap_after = [](int contexts) {
    std::vector<int64_t> heaps;
    for (int count = 0; count < contexts; ++count) {
      heaps.push_back(heap_bytes());
      const Array a = upload(Values(256 * 256, 1), {256, 256}, float32, Context(default_device()));
      EXPECT_EQ(download(dot(a, a)).back(), 256);
    }
    return *std::min_element(heaps.end() - 4, heaps.end());
  };
  const int contexts = rounds() > 1 ? 100 : 20;
  const int64_t settled = heap_after(8);
  // Drivers lose a little by themselves; one array is four times this.
  EXPECT_LT((heap_after(contexts) - settled) / contexts, 64 << 10);
}

}  // namespace
}  // namespace tilewright::test
