// `tune --template FILE.json`, from a declaration to a profile that a program uses.
#include <filesystem>

#include "profile/writer.hpp"
#include "support/files.hpp"
#include "templates/declared/declared.hpp"
#include "tests/declared/samples.hpp"
#include "tests/tuner/process.hpp"

namespace tilewright::tuner {
namespace {

using test::contains;
using test::Json;

class TuneDeclared : public Tune {
 protected:
  std::string declare(const Json& declaration, const std::string& source) const {
    folder.write(declaration["variants"][0]["source"], source);
    return folder.write("declared.json", declaration.dump());
  }

  /// The spaces are small, so that the search ends long before the budget does.
  Texts tuning(const std::string& file, Texts more = {}) const {
    more.insert(more.end(),
                {"--template", file, "--budget", "5m", "--jobs", "1", "--output", profile});
    return more;
  }

  const std::string profile = folder.path("mine.json");
};

/// `ITEM_Y = 1`, the default, is slow.
Json slow_blur() {
  Json declaration = test::blur_declaration();
  declaration["variants"][0]["parameters"]["Group_X"] = {4};
  return declaration;
}

std::string slow_source() {
  std::string source = test::blur_source;
  return source.insert(source.find("    T sum"),
                       "    for (volatile int n = 0; n < (ITEM_Y == 1) * 2000; ++n) {}\n");
}

TEST_F(TuneDeclared, WritesAProfileThatAProgramUses) {
  const std::string file = declare(slow_blur(), slow_source());
  output_of(tuning(file, {"--report", folder.path("page.html"), "--t4", folder.path("t4.json")}));

  const Context context = test::new_context();
  context.load_profile(profile);
  const test::Values image = test::download(test::counting({11, 23}));
  const Array result =
      load_template(file)({test::upload(image, {11, 23}, float32, context)}, {{"gain", 2}})[0];
  const StepInfo step = explain(result).front();
  EXPECT_EQ(step.candidate.parameters.at("ITEM_Y"), 2);
  EXPECT_TRUE(contains(step.origin, {profile, "predicted"}));
  EXPECT_EQ(test::download(result), test::blurred(image, 23, 2));

  const Json choice =
      json_of({"explain", "--template", file, "--shape", "H=40,W=64", "--output", profile})[0];
  EXPECT_EQ(choice["options"], "-DGroup_X=4 -DITEM_Y=2 -DT=float");
  EXPECT_EQ(choice["launches"][0]["items"], (Json{64, 19}));
  EXPECT_TRUE(contains(output_of({"check", profile, "--template", file}), {"1 of 1 candidates"}));
  EXPECT_TRUE(
      contains(output_of({"show", profile, "--template", file}), {"blur float32", "ITEM_Y=2"}));
  output_of({"show", profile});
  EXPECT_TRUE(contains(errors(), {"the entry of blur is left out"}));

  const std::string merged = folder.path("merged.json");
  output_of({"merge", profile, "--output", merged});
  EXPECT_EQ(errors(), "");
  EXPECT_EQ(Json::parse(test::read_text(merged))["entries"],
            Json::parse(test::read_text(profile))["entries"]);

  // An entry of other kernels is skipped, and tuning replaces it.
  declare(slow_blur(), slow_source() + "#define CHANGED\n");
  EXPECT_TRUE(json_of({"show", profile, "--template", file})["entries"].empty());
  EXPECT_TRUE(contains(errors(), {"other kernels"}));
  EXPECT_TRUE(fails(1, {"check", profile, "--template", file}, {"no entry that fits"}));
  output_of(tuning(file, {"--shape", "19x37"}));
  EXPECT_EQ(json_of({"show", profile, "--template", file})["entries"][0]["shapes"].size(), 1);
  output_of({"merge", profile, "--output", merged});
  EXPECT_TRUE(contains(errors(), {"merged.json", "other kernels"}));
  EXPECT_EQ(Json::parse(test::read_text(merged))["entries"],
            Json::parse(test::read_text(profile))["entries"]);
}

TEST_F(TuneDeclared, MergesEntriesAlikeWithAndWithoutTheDeclaration) {
  Json declaration = test::blur_declaration();
  declaration["variants"][1] = declaration["variants"][0];
  declaration["variants"][1]["name"] = "also";
  const std::string file = declare(declaration, test::blur_source);
  kernels::Registry templates;
  const kernels::Template& blur =
      templates.add(kernels::template_of(kernels::read_declaration(file)));
  Texts command{"merge"};
  for (const auto& [variant, height] : {std::pair("direct", 10), std::pair("also", 20)}) {
    profile::Entry entry{"blur"};
    entry.candidates = {{variant, {{"Group_X", 2}}}};
    entry.kernels = blur.fingerprint_of(entry.candidates);
    entry.shapes = {{{{"H", height}, {"W", 9}}}};
    profile::update_entries(
        command.emplace_back(folder.path(variant)), test::device_info(),
        [&](const profile::Profile&) { return std::vector{entry}; }, templates);
  }
  const auto merged = [&](Texts more) {
    const std::string output = more[1];
    more.insert(more.begin(), command.begin(), command.end());
    output_of(more);
    EXPECT_EQ(errors(), "");
    return test::read_text(output);
  };
  EXPECT_EQ(merged({"--output", profile}),
            merged({"--output", folder.path("known.json"), "--template", file}));
  for (const auto& [variant, height] : {std::pair("direct", 10), std::pair("also", 20)}) {
    const TemplateChoice choice =
        load_template(file).choose(default_device(), {{"H", height}, {"W", 9}}, {{}, {profile}});
    EXPECT_EQ(choice.variant, variant);
    EXPECT_EQ(choice.parameters.at("Group_X"), 2);
  }
}

TEST_F(TuneDeclared, RejectsBadCandidatesAndNeverReadsTheFilesAgain) {
  Json declaration = Json::parse(R"({
    "format": 1, "name": "scatter", "sizes": ["N"],
    "arguments": [
      {"name": "bins", "input": ["N"], "dtype": "int32", "range": [3, "N - 1"]},
      {"name": "steps", "input": [2], "dtype": "uint8", "data": "steps.npy"},
      {"name": "counts", "inout": ["N"], "dtype": "int32", "range": [10, 10]},
      {"name": "copy", "output": ["N"]},
      {"name": "factor", "scalar": "int32", "example": 3}],
    "shapes": [{"N": 64}],
    "variants": [{"name": "atomic", "source": "scatter.cl", "parameters": {"FAULT": [0, 1, 2, 3, 4, 5, 6, 7]},
                  "launches": [{"kernel": "scatter", "items": ["N"], "group": [1]}]}]})");
  folder.write("steps.npy", test::npy_of({5, 7}));
  // Candidate 1 is right only if the inputs are as declared, and every run has the same start.
  const std::string file = declare(declaration, R"(
    kernel void scatter(global const int* bins, global const uchar* steps, global int* counts,
                        global T* copy, int factor) {
      const int i = get_global_id(0);
      atomic_add(counts + clamp(bins[i], FAULT == 1 ? 3 : -9, 63), FAULT == 1 ? 36 : factor * (steps[0] + steps[1]));
      if (FAULT == 1 && i == 0) counts[0] = 10;
      if (FAULT != 2 || i != 5) copy[i] = bins[i] + (FAULT == 3);
      if (FAULT == 4) copy[64] = 0;
      if (FAULT == 5) counts[-1] = 0;
      if (FAULT == 6) *(volatile global int*)(size_t)(factor - 3) = 0;
    #if FAULT == 7
      oops;
    #endif
    })");
  if (default_device().is_gpu()) GTEST_SKIP() << "it writes to a null pointer";
  const std::string results = folder.path("t4.json");
  CapturedProcess& process = start(tuning(file, {"--t4", results}));
  ASSERT_TRUE(eventually([&] { return workers() > 0; }));
  for (const char* name : {"declared.json", "scatter.cl", "steps.npy"})
    std::filesystem::remove(folder.path(name));
  ASSERT_EQ(process.finish(), 0) << errors();

  std::map<int, std::string> verdicts;
  const Json all = Json::parse(test::read_text(results));
  for (const Json& each : all["results"])
    verdicts[each["configuration"]["FAULT"]] = each["invalidity"];
  EXPECT_EQ(verdicts, (std::map<int, std::string>{{0, "correct"},
                                                  {1, "correct"},
                                                  {2, "correctness"},
                                                  {3, "correctness"},
                                                  {4, "correctness"},
                                                  {5, "correctness"},
                                                  {6, "runtime"},
                                                  {7, "compile"}}));
}

TEST_F(TuneDeclared, WatchesInputsWorkspacesAndEveryBit) {
  const std::string file = declare(Json::parse(R"({
    "format": 1, "name": "spread", "sizes": ["N"],
    "arguments": [
      {"name": "x", "input": ["N"]}, {"name": "y", "output": ["N"]},
      {"name": "keys", "output": ["N"], "dtype": "uint64"}, {"name": "held", "workspace": ["N"]},
      {"name": "fault", "scalar": "int32", "value": "WHICH"}],
    "shapes": [{"N": 64}, {"N": 5}],
    "variants": [{"name": "only", "source": "k.cl", "parameters": {"WHICH": [0, 1, 2, 3, 4, 5, 6, 7]},
                  "launches": [{"kernel": "spread", "items": ["N"], "group": [1]}]}]})"),
                                   R"(
    kernel void spread(global T* x, global T* y, global ulong* keys, global T* held, int fault) {
      const int i = get_global_id(0), n = get_global_size(0);
      if (fault != 1) held[i] = x[i];
      y[i] = held[i] + (fault == 2 ? 0 * x[n] : 0);
      keys[i] = (1UL << 63) + (fault == 3 && i == 4);
      if (fault == 4) x[i] = 0;
      if (fault == 5) held[n] = 0;
      if (fault == 6) y[n] += 1;
    })");
  const std::string report = output_of(tuning(file, {"--format", "json"}));
  EXPECT_TRUE(contains(errors(), {"8 tried, 6 rejected"}));
  EXPECT_TRUE(contains(
      report, {"y[0] is ", "keys[4] is 9223372036854775809, and not 9223372036854775808",
               "wrote to its input x", "past the end of a workspace", "past the end of y"}));
  EXPECT_TRUE(contains(output_of({"check", "--template", file}), {"0 of 2 checks failed"}));
}

// Every candidate would share these mistakes, and so agree with the default one.
TEST_F(TuneDeclared, RefusesAReferenceThatDependsOnStrayMemory) {
  Json declaration = Json::parse(R"({
    "format": 1, "name": "count", "sizes": ["N"], "dtypes": ["int32"],
    "arguments": [{"name": "x", "input": ["N"]}, {"name": "y", "output": ["N"]},
                  {"name": "fault", "scalar": "int32", "value": "N"}],
    "variants": [{"name": "only", "source": "k.cl",
                  "launches": [{"kernel": "count", "items": ["N"], "group": [1]}]}]})");
  const std::string file = declare(declaration, R"(
    kernel void count(global T* x, global T* y, int n) {
      const int i = get_global_id(0);
      if (n != 3 || i < 2) y[i] = (n == 4 ? y[i] + 1 : 0) + x[n == 5 ? i + 1 : i];
    })");
  EXPECT_TRUE(fails(1, tuning(file, {"--shape", "2,3"}), {"at 3: y[2] is unwritten"}));
  CapturedProcess& check = start({"check", "--template", file, "--shape", "2,4,5"});
  EXPECT_EQ(check.finish(), 1);
  EXPECT_TRUE(contains(check.output(), {"at 4: y[0] is", "at 5: y[4] is", "2 of 3 checks failed"}));

  declaration["arguments"][0]["range"] = {3e9, 4e9};
  EXPECT_TRUE(fails(1, tuning(declare(declaration, ""), {"--shape", "2"}), {"which is no int32"}));
}

TEST_F(TuneDeclared, GivesEachShapeACandidateThatItsConstraintsAllow) {
  const std::string file = declare(Json::parse(R"({
    "format": 1, "name": "twice", "sizes": ["N"], "fused": true, "dtypes": ["int32"],
    "arguments": [{"name": "x", "input": ["N"]}, {"name": "y", "output": ["N"]}],
    "shapes": [{"N": 12}, {"N": 14}],
    "reference": {"source": "twice.cl", "launches": [{"kernel": "plain", "items": ["N"], "group": [1]}]},
    "variants": [{"name": "runs", "source": "twice.cl", "parameters": {"v": [1, 3, 4]},
                  "constraints": ["N % (2 * v) == 0"],
                  "launches": [{"kernel": "runs", "items": ["N // v"], "group": [2]}]}]})"),
                                   R"(
    kernel void plain(KERNEL_PARAMETERS) { STORE_y(get_global_id(0), 2 * LOAD_x(get_global_id(0))); }
    #ifdef v
    kernel void runs(KERNEL_PARAMETERS) {
      // Far longer than a busy machine's time slice.
      for (volatile int n = 0; n < (v == 1) * 5000000; ++n) {}
      for (int i = get_global_id(0) * v; i < (get_global_id(0) + 1) * v; ++i) STORE_y(i, LOAD_x(i) << 1);
    }
    #endif)");
  output_of(tuning(file));
  EXPECT_TRUE(contains(errors(), {"2 tried, 0 rejected"}));
  const auto chosen = [&](int64_t n) {
    return load_template(file).choose(default_device(), {{"N", n}}, {{}, {profile}});
  };
  EXPECT_EQ(chosen(12).parameters.at("v"), 3);
  EXPECT_EQ(chosen(14).parameters.at("v"), 1);
  EXPECT_EQ(chosen(10).parameters.at("v"), 1);
  EXPECT_EQ(chosen(13).variant, "reference");
}

TEST_F(TuneDeclared, StopsAtOnceWhereNothingCanWork) {
  Json declaration = test::blur_declaration();
  const std::string file = declare(declaration, "\nkernel void blur() { oops; }");
  EXPECT_TRUE(fails(1, tuning(file), {"blur.cl:2:", "oops"}));
  declare(declaration, "kernel void blur(global T* a, global T* b, float g, int h, int w) {}");
  EXPECT_TRUE(fails(1, tuning(file), {"unwritten"}));
  EXPECT_TRUE(fails(2, tuning(file, {"--dtype", "float64"}), {"not for float64"}));
  EXPECT_TRUE(fails(1, tuning(file, {"--shape", "2x9"}), {"makes result empty"}));
  EXPECT_TRUE(fails(1, tuning(folder.path("none.json")), {"none.json"}));

  declaration["arguments"][2].erase("example");
  EXPECT_TRUE(
      fails(1, tuning(declare(declaration, test::blur_source)), {"gain needs an \"example\""}));
  declaration["variants"][0]["constraints"] = {"ITEM_Y > 2"};
  EXPECT_TRUE(
      fails(1, tuning(declare(declaration, test::blur_source)), {file, "no valid candidate"}));
  declaration.erase("shapes");
  EXPECT_TRUE(fails(2, tuning(declare(declaration, test::blur_source)), {"give a --shape"}));
  EXPECT_TRUE(fails(2, {"check", "--template", file}, {"give a --shape"}));
  EXPECT_FALSE(std::filesystem::exists(profile));
}

TEST_F(TuneDeclared, NewWritesATemplateThatWorks) {
  const auto create_in_folder = [&] {
    const std::filesystem::path before = std::filesystem::current_path();
    std::filesystem::current_path(folder.path());
    CapturedProcess& process = start({"new", "soften"});
    std::filesystem::current_path(before);
    return process.finish();
  };
  ASSERT_EQ(create_in_folder(), 0) << errors();
  const Array image = test::counting({6, 21}, test::new_context());
  EXPECT_EQ(test::download(load_template(folder.path("soften.json"))({image}, {{"gain", 0.5}})[0]),
            test::blurred(test::download(image), 21, 0.5));
  EXPECT_EQ(create_in_folder(), 1);
  EXPECT_TRUE(contains(errors(), {"exists already"}));
  EXPECT_TRUE(fails(2, {"new", "a/b"}, {"just a name"}));
}

}  // namespace
}  // namespace tilewright::tuner
