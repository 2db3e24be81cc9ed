// Looking a choice up, for a device that does not exist.
#include "profile/library.hpp"

#include <algorithm>

#include "core/identity.hpp"
#include "kernel/candidate.hpp"
#include "profile/reader.hpp"
#include "profile/shipped.hpp"
#include "profile/writer.hpp"
#include "support/embedded.hpp"
#include "tests/support/profiles.hpp"
#include "tests/support/support.hpp"

namespace tilewright::test {
namespace {

using core::Sizes;
using profile::Choice;
using profile::Library;

Sizes cube(int64_t side) { return {{"M", side}, {"N", side}, {"K", side}}; }

std::vector<Choice> choose(Library& library, const std::string& name, const Sizes& sizes,
                           DType dtype = float32, Precision precision = Precision::ieee) {
  const kernels::Template& tmpl = kernels::builtin_templates().at(name);
  return library.choose(tmpl, tmpl.problem(sizes, dtype, precision));
}

/// The `fill` chosen for a vector; 0 if no profile chose.
int64_t mark(Library& library, int64_t length = 1000) {
  const Choice first = choose(library, "elementwise_1d", {{"N", length}}).at(0);
  return first.origin == "untuned" ? 0 : first.candidate.parameters.at("fill");
}

class Lookup : public testing::Test {
 protected:
  Lookup() { device_.identity = own_; }

  int64_t mark_found() const {
    Library library(device_);
    return mark(library);
  }

  Library with(const std::string& entries) const {
    Library library(device_);
    library.load(profile::parse_profile(profile_text(own_, entries), home_.path("p.json")));
    return library;
  }

  /// Candidates 1, 2 and 3 win at lengths of 100, 10^4 and 10^6.
  static std::string three_shapes() {
    return R"({"template": "elementwise_1d", "dtype": "float32",
      "covers": {"N": [10, 10000000]}, "selector": {"kind": "nearest"},
      "candidates": [{"variant": "strided", "parameters": {"fill": 1}},
                     {"variant": "strided", "parameters": {"fill": 2}},
                     {"variant": "strided", "parameters": {"fill": 3}}],
      "shapes": [{"sizes": {"N": 100}, "winner": 0, "microseconds": [1, 2, 3]},
                 {"sizes": {"N": 10000}, "winner": 1, "microseconds": [12, 10, 12]},
                 {"sizes": {"N": 1000000}, "winner": 2, "microseconds": [300, 200, 100]}]})";
  }

  const core::DeviceIdentity own_{"acme", "rocket", "acme-9"};
  const core::DeviceIdentity sibling_{"acme", "rocket", "acme-8"};
  core::DeviceInfo device_;
  const Folder home_;
  const Variable data_{"XDG_DATA_HOME", home_.path()};
};

TEST_F(Lookup, LoadedThenNamedThenTheUsersFolderThenUntuned) {
  EXPECT_EQ(mark_found(), 0);
  home_.write("tilewright/user.json", marked_profile(own_, 1));
  EXPECT_EQ(mark_found(), 1);

  // An earlier place wins even with only the same architecture.
  home_.write("folder/second.json", marked_profile(sibling_, 3));
  const Variable named("TILEWRIGHT_PROFILE", home_.write("first", marked_profile(sibling_, 2)) +
                                                 std::string(2, support::path_list_separator()) +
                                                 home_.path("folder"));
  Library library(device_);
  EXPECT_EQ(mark(library), 2);
  library.search(false);
  EXPECT_EQ(mark(library), 0);
  library.search(true);
  library.load(home_.path("folder"));
  EXPECT_EQ(mark(library), 3);
  library.load(home_.write("later.json", marked_profile(sibling_, 4)));
  EXPECT_EQ(mark(library), 4);
}

TEST_F(Lookup, TheExactDeviceComesBeforeItsArchitecture) {
  home_.write("tilewright/a.json", marked_profile({"acme", "other", "acme-9"}, 1));
  home_.write("tilewright/b.json", marked_profile({"other", "rocket", "acme-9"}, 2));
  EXPECT_EQ(mark_found(), 0);
  home_.write("tilewright/c.json", marked_profile(sibling_, 3));
  EXPECT_EQ(mark_found(), 3);
  home_.write("tilewright/d.json", marked_profile(own_, 4));
  EXPECT_EQ(mark_found(), 4);
}

TEST_F(Lookup, ARenamedDeviceKeepsItsProfile) {
  const auto named = [](const char* name) {
    return core::identify({.platform = "Portable Computing Language", .name = name});
  };
  home_.write("tilewright/a.json", marked_profile(named("pthread-haswell-Another"), 1));
  home_.write("tilewright/b.json", marked_profile(named("pthread-haswell-X"), 2));
  device_.identity = named("cpu-haswell-X");
  EXPECT_EQ(mark_found(), 2);
}

TEST_F(Lookup, GoesByTemplateDtypeAndPrecision) {
  home_.write("tilewright/user.json", marked_profile(own_, 7));
  Library library = with(
      entry_text("gemm_nn", "tiled", R"("fill": 1)") + "," +
      replaced(entry_text("gemm_nn", "tiled", R"("fill": 3)"), "{", R"({"precision": "tf32", )"));
  const auto fill = [&](Precision precision) {
    return choose(library, "gemm_nn", cube(9), float32, precision)[0].candidate.parameters["fill"];
  };
  EXPECT_EQ(mark(library), 7);
  EXPECT_EQ(fill(Precision::ieee), 1);
  EXPECT_EQ(fill(Precision::tf32x3), 1);
  EXPECT_EQ(fill(Precision::tf32), 3);
  EXPECT_EQ(choose(library, "gemm_nt", cube(9))[0].origin, "untuned");
  EXPECT_EQ(choose(library, "gemm_nn", cube(9), float64)[0].origin, "untuned");
}

TEST_F(Lookup, GoesOnOutsideTheSizesCovered) {
  home_.write("tilewright/user.json", marked_profile(own_, 7));
  Library ranged = with(three_shapes());
  EXPECT_EQ(mark(ranged, 10), 1);
  EXPECT_EQ(mark(ranged, 9), 7);
  EXPECT_EQ(mark(ranged, 10000001), 7);
  Library pinned = with(replaced(three_shapes(), R"("covers")", R"("once covered")"));
  EXPECT_EQ(mark(pinned, 10000), 2);
  EXPECT_EQ(mark(pinned, 10001), 7);
}

TEST_F(Lookup, AScansEntryAnswersOnlyForTheKindOfScanThatWasTimed) {
  Library library = with(entry_text("scan_1d", "strided", R"("fill": 3)"));
  const kernels::Template& tmpl = kernels::builtin_templates().at("scan_1d");
  kernels::Problem one_line = tmpl.problem({{"N", 5000}}, float32);
  EXPECT_NE(library.choose(tmpl, one_line).at(0).origin, "untuned");
  kernels::Problem many_lines = tmpl.problem({{"N", 3}}, float32);
  many_lines.traits["rows"] = 1000000;
  EXPECT_EQ(library.choose(tmpl, many_lines).at(0).origin, "untuned");
  one_line.traits["totals_only"] = 1;
  EXPECT_EQ(library.choose(tmpl, one_line).at(0).origin, "untuned");
}

TEST_F(Lookup, ATunedShapeGetsItsWinnerFromAnySelector) {
  for (const char* kind : {"nearest", "effort"}) {
    Library library = with(replaced(three_shapes(), "nearest", kind));
    EXPECT_EQ(mark(library, 100), 1) << kind;
    EXPECT_EQ(mark(library, 10000), 2) << kind;
    EXPECT_EQ(mark(library, 1000000), 3) << kind;
    EXPECT_TRUE(contains(choose(library, "elementwise_1d", {{"N", 100}})[0].origin,
                         {home_.path("p.json"), "tuned for this shape"}));
    EXPECT_TRUE(contains(choose(library, "elementwise_1d", {{"N", 104}})[0].origin, {"predicted"}));
  }
}

TEST_F(Lookup, AnUnknownSelectorMeansTheNearestShapeWithOneWarning) {
  const std::string cyclic =
      replaced(three_shapes(), R"("nearest")", R"("tree", "nodes": [{"left": 0, "right": 0}])");
  const std::string printed = printed_by([&] {
    Library library = with(cyclic + "," + replaced(cyclic, "float32", "int32"));
    EXPECT_EQ(mark(library, 200), 1);
    EXPECT_EQ(mark(library, 10000), 2);
    EXPECT_EQ(mark(library, 20000), 2);
    EXPECT_EQ(mark(library, 9000000), 3);
  });
  EXPECT_TRUE(contains(printed, {"warning", home_.path("p.json"), "'tree'", "nearest"}));
  EXPECT_EQ(std::count(printed.begin(), printed.end(), '\n'), 1) << printed;
}

TEST_F(Lookup, PredictionsFollowTheTimings) {
  // Candidate 1 starts quickly and candidate 2 streams quickly; they cross at a length of 10^5.
  profile::Entry entry{"elementwise_1d"};
  entry.candidates = {{"strided", {{"fill", 1}}}, {"strided", {{"fill", 2}}}};
  entry.covers = profile::Coverage{{{"N", 1}}, {{"N", 1 << 30}}};
  entry.selector = {"effort", 3};
  for (int64_t length = 64; length < 1 << 28; length *= 2) {
    const auto elements = static_cast<double>(length);
    entry.shapes.push_back(
        {{{"N", length}}, length < 100000 ? 0U : 1U, {5 + elements * 2e-4, 15 + elements * 1e-4}});
  }
  Library library(device_);
  library.load({"made up", own_, {entry}});
  for (const int64_t length : {7, 1000, 20000}) EXPECT_EQ(mark(library, length), 1) << length;
  for (const int64_t length : {600000, 50000001}) EXPECT_EQ(mark(library, length), 2) << length;
}

TEST_F(Lookup, MissingParametersTakeDefaultsAndUntunedChoicesFollow) {
  Library library = with(entry_text("gemm_nn", "tiled", R"("slab": 8)"));
  const std::vector<Choice> choices = choose(library, "gemm_nn", cube(9));
  EXPECT_EQ(choices.at(0).candidate, make_candidate("gemm_nn", {"tiled", {{"slab", 8}}}));
  EXPECT_EQ(choices.at(1).origin, "untuned");
}

TEST_F(Lookup, AnUnusableCandidateIsSkippedWithOneWarning) {
  const std::map<std::string, std::string> faults{
      {R"("quantum", "parameters": {"fill": 1)", "quantum"},
      {R"("strided", "parameters": {"x\n#define y": 1)", "no parameter"},
      {R"("strided", "parameters": {"vector_width": 3)", "vector_width must be"},
      {R"("strided", "parameters": {"group_n": 512)", "limit of 256"}};
  for (const auto& fault : faults) {
    const std::string printed = printed_by([&] {
      for (int again = 0; again < 2; ++again) {
        Library library =
            with(replaced(three_shapes(), R"("strided", "parameters": {"fill": 1)", fault.first));
        EXPECT_EQ(mark(library, 100), 2);
        EXPECT_EQ(mark(library, 1000000), 3);
      }
    });
    EXPECT_TRUE(contains(printed, {home_.path("p.json"), "candidate 0", fault.second}));
    EXPECT_EQ(std::count(printed.begin(), printed.end(), '\n'), 1) << printed;
  }
}

TEST_F(Lookup, GoesOnPastAnEntryWithNoUsableCandidate) {
  home_.write("tilewright/user.json", marked_profile(own_, 7));
  Library library = with(entry_text("elementwise_1d", "quantum", ""));
  printed_by([&] { EXPECT_EQ(mark(library), 7); });
}

TEST_F(Lookup, SaysWhenAnEntryWasTunedOnOlderKernels) {
  const auto origin = [&](const std::string& kernels) {
    Library library = with(replaced(three_shapes(), "{", R"({"kernels": ")" + kernels + "\","));
    return choose(library, "elementwise_1d", {{"N", 100}})[0].origin;
  };
  EXPECT_TRUE(contains(origin("0123"), {"older kernels"}));
  EXPECT_FALSE(
      contains(origin(kernels::builtin_templates().at("elementwise_1d").fingerprint), {"older"}));
}

TEST_F(Lookup, ABrokenFileIsAnErrorIfNamedAndAWarningIfFound) {
  const std::string broken = home_.write("tilewright/a.json", "{");
  home_.write("tilewright/b.json", marked_profile(own_, 1));
  home_.write("tilewright/notes.txt", "not a profile");
  const std::string printed = printed_by([&] { EXPECT_EQ(mark_found(), 1); });
  EXPECT_TRUE(contains(printed, {"warning", broken}));
  EXPECT_FALSE(contains(printed, {"notes"}));

  Library library(device_);
  EXPECT_ERROR(ProfileError, library.load(broken), broken, "line 1");
  EXPECT_ERROR(ProfileError, library.load(home_.path("absent")), "absent", "cannot read");
  EXPECT_EQ(mark(library), 1);
  const Variable named("TILEWRIGHT_PROFILE", broken);
  EXPECT_ERROR(ProfileError, Library(device_), broken);
}

TEST_F(Lookup, AShippedEntryIsTheSameWhenReadByItself) {
  for (const support::EmbeddedFile& file : support::shipped_profiles()) {
    const profile::Profile whole =
        profile::parse_profile(file.text, "shipped " + std::string(file.path));
    for (const profile::Entry& entry : whole.entries) {
      profile::Profiles parts =
          profile::shipped_for(whole.device, entry.template_name, name_of(entry.dtype));
      std::erase_if(parts, [&](const auto& part) { return part->source != whole.source; });
      EXPECT_LE(parts.at(0)->entries.size(), 3U) << "one for each precision or pattern";
      const profile::Entry* const alone = parts.at(0)->find_entry(entry);
      ASSERT_NE(alone, nullptr);
      const kernels::Template& tmpl = kernels::builtin_templates().at(entry.template_name);
      EXPECT_EQ(profile::to_json(*alone, tmpl), profile::to_json(entry, tmpl));
    }
  }
  EXPECT_TRUE(profile::shipped_for(own_).empty());
}

TEST_F(Lookup, MatrixUnitsComeBeforeAnIeeeEntry) {
  device_.identity = {"nvidia", "sm-80", "imagined"};
  device_.has_ptx = true;
  Library library(device_);
  library.load(profile::parse_profile(
      profile_text(device_.identity, entry_text("gemm_nn", "tiled", "")), "p"));
  EXPECT_EQ(choose(library, "gemm_nn", cube(512)).at(0).candidate.variant, "tiled");
  const std::vector<Choice> choices =
      choose(library, "gemm_nn", cube(512), float32, Precision::tf32);
  EXPECT_EQ(choices.at(0).candidate.variant, "mma");
  const auto portable = std::find_if(choices.begin(), choices.end(), [](const Choice& each) {
    return each.candidate.variant == "tiled";
  });
  EXPECT_TRUE(contains(portable->origin, {"profile p"}));
}

TEST_F(Lookup, ShippedProfilesAreSmallValidAndLast) {
  if (support::shipped_profiles().empty()) GTEST_SKIP() << "no profile is shipped";
  for (const support::EmbeddedFile& file : support::shipped_profiles()) {
    SCOPED_TRACE(file.path);
    EXPECT_LT(file.text.size(), 300000);
    const profile::Profile shipped = profile::parse_profile(file.text, "shipped");
    for (const profile::Entry& entry : shipped.entries) {
      for (const Candidate& candidate : entry.candidates)
        EXPECT_NO_THROW(make_candidate(entry.template_name, candidate));
    }
    device_.identity = shipped.device;
    const std::string users = home_.write("tilewright/a.json", marked_profile(shipped.device, 1));
    const Library library(device_);
    EXPECT_EQ(library.profiles().at(0)->source, users);
    EXPECT_TRUE(contains(library.profiles().at(1)->source, {"shipped"}));
  }
}

}  // namespace
}  // namespace tilewright::test
