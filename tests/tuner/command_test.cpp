// The command line, and `tune` as a process.
#include <set>

#include "profile/reader.hpp"
#include "profile/writer.hpp"
#include "support/files.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"
#include "tests/support/profiles.hpp"
#include "tests/tuner/process.hpp"
#include "tuner/cli/options.hpp"

namespace tilewright::tuner {
namespace {

namespace fs = std::filesystem;
using profile::Json;
using test::contains;
using test::read_text;

Options parse(const std::string& line) { return parse_options(support::split(line, ' ')); }

/// Each task's name and shapes.
Texts tasks_of(const std::string& line) {
  Texts texts;
  for (const Task& task : parse(line).tasks) {
    texts.push_back(task.name());
    for (const Sizes& sizes : task.shapes) texts.back() += " " + format_sizes(*task.tmpl, sizes);
    EXPECT_EQ(task.is_broad, task.shapes.empty());
  }
  return texts;
}

TEST(Options, DefaultToEveryTemplateInFloat32) {
  const Options options = parse_options({});
  EXPECT_EQ(options.command, Command::tune);
  EXPECT_EQ(options.budget, 300);
  std::set<const Template*> templates;
  for (const Task& task : options.tasks) {
    EXPECT_TRUE(task.is_broad && task.dtype == float32);
    templates.insert(task.tmpl);
  }
  for (const kernels::Template* tmpl : kernels::builtin_templates().all())
    EXPECT_EQ(templates.contains(tmpl), tmpl->name != "chain_rows") << tmpl->name;
}

TEST(Options, TuneIntegersOnlyWhereTheyHaveAMeaning) {
  std::set<std::string> families;
  const Options options = parse("--dtype int32");
  for (const Task& task : options.tasks) families.insert(task.tmpl->family);
  EXPECT_TRUE(families.contains("gemm") && families.contains("sort"));
  for (const char* family : {"attention", "conv", "window"})
    EXPECT_FALSE(families.contains(family));
  EXPECT_ERROR(UsageError, parse("--template attention --dtype int32"), "floats, not on int32");
}

TEST(Options, ReadEveryFlag) {
  const Options options =
      parse("--device pocl --budget 1.5m --jobs 3 --seed 9 --output p.json --format json");
  EXPECT_EQ(options.device, "pocl");
  EXPECT_EQ(options.budget, 90);
  EXPECT_EQ(options.jobs, 3);
  EXPECT_EQ(options.seed, 9U);
  EXPECT_EQ(options.file, "p.json");
  EXPECT_TRUE(options.prints_json);
  EXPECT_EQ(parse("--budget 2h").budget, 7200);
  EXPECT_EQ(parse("--budget 20").budget, 20);
  EXPECT_EQ(parse("-d0 -j /p.json").file, "/p.json");
  EXPECT_EQ(parse("--workload [a,b] --workload=c devices").workloads, (Texts{"[a,b]", "c"}));
  EXPECT_EQ(parse("show -- -p.json").file, "-p.json");
  EXPECT_EQ(parse("-h").command, Command::help);
}

TEST(Options, SelectTemplatesDtypesAndShapes) {
  EXPECT_EQ(tasks_of("--template gemm --template gemm_nn").size(), 4U);
  EXPECT_EQ(tasks_of("--template reduce_1d --dtype float64,int32"),
            (Texts{"reduce_1d float64", "reduce_1d int32"}));
  EXPECT_EQ(tasks_of("--elementwise_1d --reduce_1d --shape 99 --shape 99"),
            (Texts{"elementwise_1d float32 99", "reduce_1d float32 99"}));
  EXPECT_EQ(tasks_of("--template reduce_1d,gemm_nt --shape 2x3x4,5X6x7x8 --shape 9"),
            (Texts{"reduce_1d float32 9", "gemm_nt float32 2x3x4 5x6x7x8"}));
}

TEST(Options, GivePrecisionsToFloat32ProductsAlone) {
  EXPECT_EQ(tasks_of("--gemm_nn --reduce_1d --dtype float32,float64 --precision ieee,tf32"),
            (Texts{"reduce_1d float32", "gemm_nn float32", "gemm_nn float32 tf32",
                   "reduce_1d float64", "gemm_nn float64"}));
  EXPECT_ERROR(UsageError, parse("--float64 --precision tf32"), "only to float32 products");
  EXPECT_ERROR(UsageError, parse("--precision fast"), "'fast'");
}

TEST(Options, TakeIsaacsFlags) {
  const std::string line = "-d 1 -j p.json --gemm_tn --float64";
  EXPECT_EQ(parse(line).device, "1");
  EXPECT_EQ(parse(line).file, "p.json");
  EXPECT_EQ(tasks_of(line), Texts{"gemm_tn float64"});
}

TEST(Options, HaveOnePurposeIfTheyAskForTheSameTuning) {
  const std::string purpose = purpose_of(parse("--seed 1"));
  EXPECT_EQ(purpose_of(parse("--seed 1 --jobs 3 --device 1")), purpose);
  for (const char* line : {"--seed 2", "--seed 1 --fresh", "--seed 1 --float64"})
    EXPECT_NE(purpose_of(parse(line)), purpose) << line;
}

TEST(Options, TurnColumnMajorTermsIntoRowMajorOnes) {
  EXPECT_EQ(tasks_of("--layout column --gemm_nt --gemm_nn --shape 2x3x4"),
            (Texts{"gemm_nn float32 3x2x4", "gemm_tn float32 3x2x4"}));
  EXPECT_EQ(tasks_of("--layout column --reduce_2d_rows --shape 2x3"),
            Texts{"reduce_2d_cols float32 narrow 3x2"});
  EXPECT_EQ(tasks_of("--layout column --reduce_1d --shape 7"), Texts{"reduce_1d float32 7"});
}

TEST_F(Tune, NamesWhatIsWrongWithItsCommandLine) {
  const std::map<std::string, std::string> causes{
      {"--bud 5s", "--bud"},
      {"--budget", "--budget"},
      {"--output --fresh", "--output lacks its value"},
      {"--fresh=0", "fresh"},
      {"-x", "'-x'"},
      {"--budget 0", "'0'"},
      {"--budget 5days", "'5days'"},
      {"--budget nan", "'nan'"},
      {"--jobs 0", "--jobs takes"},
      {"--seed x", "--seed takes"},
      {"--seed 1 --seed 2", "more than once"},
      {"--format xml", "'xml'"},
      {"--layout diagonal", "'diagonal'"},
      {"--template gemv", "'gemv'"},
      {"--dtype real", "'real'"},
      {"--dtype bool", "bool cannot be tuned"},
      {"--shape 4x0", "'4x0'"},
      {"--shape 4xx4", "'4xx4'"},
      {"--shape 2x2x2x2x2", "fits none"},
      {"--shape 999999999x999999999", "too large"},
      {"--gemm_nn --shape 64", "no --shape fits gemm_nn"},
      {"--gemm_nn --shape 64x1x64", "N = 1"},
      {"--output a --json b", "give one"},
      {"retune", "unknown command 'retune'"},
      {"show", "one file"},
      {"check a b", "one file"},
      {"devices a", "no file"},
      {"merge a", "an --output"},
      {"show a --report b", "belong to a tuning"},
      {"--workload a --shape 4", "either"},
      {"explain", "needs a --shape"}};
  for (const auto& [line, cause] : causes)
    EXPECT_TRUE(fails(2, support::split(line, ' '), {cause, "--help"})) << line;
  EXPECT_TRUE(fails(2, {"--output", ""}, {"--output takes"}));
  EXPECT_TRUE(contains(output_of({"--help"}), {"--budget", "explain", "gemm_nn"}));
}

TEST_F(Tune, WritesAProfileThatProgramsPickUp) {
  const DeviceInfo& device = test::device_info();
  const std::string file = profile::user_profile_path(device.identity).string();
  folder.write(file, test::profile_text(device.identity, test::entry_text("reduce_1d", "contiguous",
                                                                          R"("fill": 3)")));
  const Json other = Json::parse(read_text(file)).at("entries").at(0);

  const Json report = json_of({"--elementwise_1d", "--shape=20004", "--budget=6s", "--jobs=2"});
  EXPECT_EQ(report.at("profile"), file);
  EXPECT_FALSE(contains(errors(), {"will not get"}));
  EXPECT_EQ(report.at("entries").at(0).at("covers_all_sizes"), false);
  const Json& row = report.at("entries").at(0).at("shapes").at(0);
  EXPECT_LE(row.at("after_microseconds"), row.at("before_microseconds"));
  EXPECT_EQ(Json::parse(read_text(file)).at("entries").at(0), other);
  EXPECT_TRUE(fs::is_empty(scratch.path()));
  EXPECT_EQ(workers(), 0U);

  const Context context(default_device());
  const Candidate winner = explain(test::counting({20004}, context) * 2).at(0).candidate;
  EXPECT_EQ(profile::to_json(winner), row.at("winner"));
  const auto doubles_rightly = [&](int64_t size) {
    test::Values expected(size);
    for (int64_t at = 0; at < size; ++at) expected[at] = 2 * static_cast<double>(at);
    return test::download(test::counting({size}, context) * 2) == expected;
  };
  for (const int64_t size : {20004, 20005}) {
    const std::string origin = explain(test::counting({size}, context) * 2).at(0).origin;
    EXPECT_EQ(static_cast<bool>(contains(origin, {file})), size == 20004) << origin;
    EXPECT_TRUE(doubles_rightly(size));
  }
  context.queue().set_override("elementwise_1d", float32, winner);
  for (const int64_t size : {3, 1025, 100'003}) EXPECT_TRUE(doubles_rightly(size)) << size;

  const Texts question{"explain", "--elementwise_1d", "--shape=20004"};
  EXPECT_TRUE(contains(output_of(question), {file, "tuned for this shape", to_string(winner)}));
  EXPECT_EQ(json_of(question).at(0).at("parameters"), row.at("winner").at("parameters"));
  EXPECT_TRUE(contains(output_of({"show", file}), {"reduce_1d", to_string(winner), "wins 20004"}));
  EXPECT_EQ(json_of({"show", file}).at("entries").size(), 2U);
  EXPECT_TRUE(contains(output_of({"check", file}), {"2 of 2 candidates are right"}));
}

TEST_F(Tune, AfreshPassesOverAnotherProfileAndSaysThatItHidesTheResult) {
  // One item does all the work, so it never wins.
  const std::string slow = folder.write(
      "slow.json",
      test::profile_text(test::device_info().identity,
                         test::entry_text("reduce_1d", "strided",
                                          R"("vector_width": 1, "group_n": 1, "groups_n": 1)")));
  const test::Variable named("TILEWRIGHT_PROFILE", slow);
  const Json report = json_of({"--reduce_1d", "--shape=1000000", "--budget=1s", "--fresh"});
  EXPECT_TRUE(contains(errors(), {"will not get the winner of reduce_1d float32", slow}));
  const Json& incumbent = report.at("entries").at(0).at("finalists").at(0);
  EXPECT_NE(incumbent,
            profile::to_json(profile::read_profile(slow).entries.at(0).candidates.at(0)));
}

TEST_F(Tune, TakesPathsThatAreNotAscii) {
  const fs::path home = support::to_path(folder.path() + "試験 🙂");
  const auto in_home = [&](const char* name) { return (home / support::to_path(name)).string(); };
  support::replace_file(support::to_path(in_home("Ж.csv")), "template,N\nelementwise_1d,64\n",
                        false);
  output_of({"--workload", in_home("Ж.csv"), "--budget=1s", "--jobs=1", "--output",
             in_home("Zoë.json"), "--t4", in_home("é.t4")});
  EXPECT_TRUE(fs::exists(home / u"é.t4"));
  EXPECT_TRUE(contains(output_of({"show", in_home("Zoë.json")}), {"elementwise_1d"}));
  output_of({"merge", in_home("Zoë.json"), "--output", in_home("Ж.json")});
  EXPECT_TRUE(fs::remove(home / u"Zoë.json"));
  const test::Variable named("TILEWRIGHT_PROFILE", home.string());
  EXPECT_TRUE(
      contains(output_of({"explain", "--workload", in_home("Ж.csv")}), {in_home("Ж.json")}));
}

TEST_F(Tune, ExplainHeedsTheOutputAndFresh) {
  const std::string text = test::profile_text(
      test::device_info().identity, test::entry_text("reduce_1d", "strided", R"("group_n": 1)"));
  const std::string found = folder.write("found.json", text);
  const std::string output = folder.write("output.json", text);
  const test::Variable named("TILEWRIGHT_PROFILE", found);
  EXPECT_TRUE(contains(output_of({"explain", "--reduce_1d", "--shape=99"}), {found}));
  EXPECT_TRUE(
      contains(output_of({"explain", "--reduce_1d", "--shape=99", "--fresh"}), {"untuned"}));
  EXPECT_TRUE(
      contains(output_of({"explain", "--reduce_1d", "--shape=99", "--output", output}), {output}));
}

TEST_F(Tune, LeavesOutWhatItsBudgetDoesNotReach) {
  const std::string file = folder.path("new/p.json");
  EXPECT_TRUE(contains(output_of({"--shape=4096", "--budget=2s", "--output", file}),
                       {"before", "after", "elementwise_1d float32", "4096", "GB/s", file}));
  EXPECT_TRUE(contains(errors(), {"reduce_1d float32", "the budget is spent"}));
  EXPECT_EQ(profile::read_profile(file).entries.size(), 1U);
}

TEST_F(Tune, ListsDevices) {
  EXPECT_TRUE(contains(output_of({"devices"}), {test::device_info().name}));
  const Json listed = json_of({"devices"});
  ASSERT_EQ(listed.size(), devices().size());
  EXPECT_EQ(listed.at(0).at("index"), 0);
}

TEST_F(Tune, CheckReportsAnInvalidCandidate) {
  const std::string file = folder.write(
      "p.json",
      test::profile_text(test::device_info().identity,
                         test::entry_text("reduce_1d", "contiguous", R"("vector_width": 3)")));
  CapturedProcess& process = start({"check", file, "--format=json"});
  EXPECT_EQ(process.finish(), 1);
  EXPECT_TRUE(contains(Json::parse(process.output()).at("faults").at(0), {"vector_width"}));
}

TEST_F(Tune, RefusesABrokenOrForeignFileAndLeavesItWhole) {
  const std::string foreign = test::marked_profile({"acme", "mark-1", "abacus"}, 3);
  for (const std::string& text : {foreign, foreign.substr(0, 40), std::string(R"({"a": 1})")}) {
    const std::string file = folder.write("p.json", text);
    EXPECT_TRUE(fails(1, {"--output", file}, {file, text == foreign ? "abacus" : ""}));
    EXPECT_TRUE(fails(1, {"check", file}, {file}));
    EXPECT_EQ(read_text(file), text);
  }
  EXPECT_TRUE(fails(1, {"show", folder.path("absent")}, {"absent"}));
  EXPECT_TRUE(fails(1, {"--output", folder.path("p.json/under")}, {"cannot write"}));
  EXPECT_TRUE(fails(1, {"--report", folder.path()}, {"it is a folder"}));
  const std::string twice = folder.path("twice");
  EXPECT_TRUE(fails(2, {"--output", twice, "--report", twice}, {"two purposes"}));
}

TEST_F(Tune, RefusesWhatTheMachineLacks) {
  EXPECT_TRUE(fails(1, {"--shape=1000000000000"}, {"too large for the memory"}));
  EXPECT_TRUE(fails(1, {"--device=abacus"}, {"no OpenCL device matches 'abacus'"}));
  if (test::on_windows) return;  // Its drivers are in the registry, and no variable hides them.
  const test::Variable vendors("OCL_ICD_VENDORS", scratch.path());
  const test::Variable drivers("OCL_ICD_FILENAMES", "");
  EXPECT_TRUE(fails(1, {}, {"no OpenCL device was found"}));
  EXPECT_TRUE(fails(1, {"devices"}, {"no OpenCL device was found"}));
}

}  // namespace
}  // namespace tilewright::tuner
