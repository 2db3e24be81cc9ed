// Recording workloads, reading them as people save them, and tuning for them.
#include <csignal>
#include <numeric>

#include <fmt/core.h>

#include "profile/reader.hpp"
#include "support/text.hpp"
#include "tests/tuner/process.hpp"
#include "tests/tuner/templates.hpp"
#include "tuner/run/budget.hpp"
#include "tuner/workload/numbers.hpp"
#include "tuner/workload/workload.hpp"

namespace tilewright::tuner {
namespace {

using test::contains;

class Workloads : public testing::Test {
 protected:
  /// The tasks in a file, as `describe` gives them. What is said on the way goes to `said`.
  std::string read_file(const std::string& file, Texts flags = {}) {
    flags.insert(flags.end(), {"--workload", file});
    std::string tasks;
    std::exception_ptr thrown;
    said = test::printed_by([&] {
      try {
        tasks = describe(tasks_of(parse_options(flags), DeviceInfo{}));
      } catch (const Error&) {
        thrown = std::current_exception();
      }
    });
    if (thrown) std::rethrow_exception(thrown);
    return tasks;
  }

  std::string read(const std::string& text, const Texts& flags = {}) {
    return read_file(folder.write("w.csv", text), flags);
  }

  /// The program in worker_test.cpp that doubles a vector `calls` times, and then may kill itself.
  static CapturedProcess record(const std::string& file, int size, int calls,
                                const char* end = "exit") {
    return CapturedProcess({support::own_program().string(), "doubling", std::to_string(size),
                            std::to_string(calls), end},
                           {{"TILEWRIGHT_RECORD", file}});
  }

  test::Folder folder;
  std::string said;
};

std::string as_utf16(const std::string& ascii) {
  std::string bytes = "\xff\xfe";
  for (const char c : ascii) bytes += {c, '\0'};
  return bytes;
}

TEST_F(Workloads, AreTheSameHoweverTheyAreSaved) {
  const std::string plain = "template,M,N,K,calls\ngemm_nt,1024,64,4096,20\ngemm_nt,8,16,32,1500\n";
  for (const std::string& text : {
           plain,
           "\"Llama\" layers\n" + plain,
           as_utf16(plain) + as_utf16("\"template\",N\n") + '\n',
           as_utf16("# half a pair: ") + "\x3d\xd8" + as_utf16("\n" + plain),
           "\xef\xbb\xbf" + plain,
           as_utf16("Template\tM\tN\tK\tCalls\r\ngemm_nt\t1024\t64\t4096\t20\r\ngemm_"
                    "nt\t8\t16\t32\t1500"),
           std::string(
               "sep=;\nTEMPLATE;m;n;k;Count\nGEMM_NT;1.024;64;4.096;20\ngemm_nt;8,0;16;32;1.500\n"),
           std::string(
               "template|M|N|K|calls\rgemm_nt|1 024|64|4'096|20\rgemm_nt|8|16|32|1.5E+03\r"),
           std::string("Our model's \"layers\",,,,,\n,,,,,\n# as of May\n,template, M ,N,K,calls\n"
                       ",gemm_nt,\"1,024\",64.0,\"4,096.00\",20\n\n,gemm_nt,8,16,32,1500,,\n,Total,"
                       "1032,80,,1520\n"),
           std::string(
               "calls,note,K,N,M,template\n20,\"two\nlines, \"\"quoted\"\"\",4096,64,1024,gemm_nt\n"
               "1500,caf\xe9,32,16,8,gemm_nt\n"),
           std::string("shape,trans,calls\n1024x64x4096,NT,20\n8 X 16 X 32,nt,1500\n"),
           std::string(
               "m,n,k,trans_a,trans_b,calls\n1024,64,4096,N,T,20\n8,16,32,false,TRUE,1500\n"),
           std::string("template,M,N,K,calls\ngemm_nt,1024,64,4096,15\n"
                       "template,K,N,M,calls\ngemm_nt,32,16,8,1500\ngemm_nt,4096,64,1024,5\n"),
       }) {
    EXPECT_EQ(read(text), "gemm_nt float32 1024x64x4096 8x16x32; 20 1500\n") << text;
  }
}

TEST_F(Workloads, TakeWhatTheirRowsLeaveOutFromTheFlags) {
  EXPECT_EQ(read("2,3,4\n5,6,7\n", {"--gemm_tn", "--float64"}), "gemm_tn float64 2x3x4 5x6x7; \n");
  EXPECT_EQ(read("M,N,K,batch\n2,3,4,5\n,9,,\n", {"--gemm_nn", "--reduce_1d", "--precision=tf32"}),
            "gemm_nn float32 tf32 2x3x4x5; \nreduce_1d float32 9; \n");
  EXPECT_EQ(read("template,M,N,K\ngemm_nt,2,3,4\n", {"--layout=column"}),
            "gemm_tn float32 3x2x4; \n");
  EXPECT_EQ(
      read("template,dtype,N\nreduce_1d,int32,5\nreduce_1d,float32,6\nelementwise_1d,int32,7\n",
           {"--reduce_1d", "--int32"}),
      "reduce_1d int32 5; \n");
}

TEST_F(Workloads, SayWhatTheyLeaveOut) {
  EXPECT_EQ(
      read("template,dtype,N,calls,Layer\nreduce_1d,bool,64,7\nreduce_1d,float32,1,3\n"
           "reduce_1d,float32,99999999999,2\nreduce_1d,float32,64,1\nreduce_1d,float32,32,0\n"),
      "reduce_1d float32 64; 1\n");
  EXPECT_TRUE(
      contains(said, {"7 of the workload's calls: bool", "0 or 1", "too large", "'Layer'"}));
  EXPECT_EQ(read("op,N\ndot,64\nsum,32\n", {"--reduce_1d"}), "reduce_1d float32 64; \n");
  EXPECT_TRUE(contains(said, {"the totals on line 3"}));
}

TEST_F(Workloads, LeaveOutFloat64WhereTheDeviceHasNone) {
  DeviceInfo device;
  device.name = "abacus";
  device.has_float64 = false;
  const Options options = parse_options(
      {"--reduce_1d", "--workload", folder.write("w.csv", "dtype,N\nfloat64,8\nfloat32,9\n")});
  said = test::printed_by(
      [&] { EXPECT_EQ(describe(tasks_of(options, device)), "reduce_1d float32 9; \n"); });
  EXPECT_TRUE(contains(said, {"1 of the workload's calls: abacus has no float64"}));
}

TEST_F(Workloads, AreRefusedWithTheLineAndTheCause) {
  const std::map<std::string, std::string> causes{
      {"", "empty"},
      {"M,N,K\n", "no shape is left"},
      {"rows,columns\n2,3\n", "no header"},
      {"4,096\n", "no header"},
      {"PK\3\4", "save the sheet as CSV"},
      {"M,N,K\n2,3,4\r\n\r\n2,many,4\n", "line 4: 'many' under N"},
      {"M,N,K\n2,-3,4\n", "not a whole number"},
      {"M,N,K\n2,3.5,4\n", "not a whole number"},
      {"M;N;K\n2;3.000;4\n", "two ways"},
      {"N\n1,024\n", "'024' stands past the last column"},
      {"M,N\n#REF!,2\n", "'#REF!' under M"},
      {"M,N,m\n", "two columns give M"},
      {"M,N,K\n2,3,\"4\n", "line 2: a quote is never closed"},
      {"M,K\n2,3\n", "fit no template"},
      {"template,M,N\ngemm_nn,2,3\n", "the sizes of gemm_nn are M, N, K"},
      {"template,N\ngemv,2\n", "unknown template 'gemv'"},
      {"dtype,N\nreal,2\n", "'real' under dtype"},
      {"M,N,K,trans\n2,3,4,NX\n", "transposes"},
      {"M,N,K\n9999999,9999999,9999999\n", "too large"}};
  for (const auto& each : causes) EXPECT_ERROR(Error, read(each.first), "w.csv", each.second);
  EXPECT_ERROR(Error, read_file(folder.path("absent.csv")), "absent.csv", "cannot read");
  if (!test::on_windows) {
    EXPECT_ERROR(Error, read_file("/dev/zero"), "limit of 64 MiB");
  }
}

TEST(Numbers, AreReadInEveryGrouping) {
  for (const char* text :
       {"1234567", "+1234567", "1,234,567", "1.234.567,00", "12,34,567", "1\u00a0234\u202f567",
        "1\u2019234\u2019567.0", "1.234567e6", "1,234567E+06"})
    EXPECT_EQ(parse_whole_number(text, ';'), 1234567) << text;
  EXPECT_EQ(parse_whole_number("64,000", ','), 64000);
  EXPECT_EQ(parse_whole_number("4096.000", ','), 4096);
  for (const char* text : {"", "1,23", "1,234.567", "0,123", "1e-1", "1e99", "nan", "4k", "1 2"})
    EXPECT_ERROR(ValueError, parse_whole_number(text, ';'), "not a whole number") << text;
}

TEST_F(Workloads, AreRecordedBySeveralProcessesAtOnce) {
  const std::string file = folder.path("record.csv");
  CapturedProcess first = record(file, 100, 777);
  CapturedProcess second = record(file, 100, 23);
  EXPECT_EQ(first.finish(), 0) << first.errors();
  EXPECT_EQ(second.finish(), 0) << second.errors();
  EXPECT_TRUE(contains(read_file(file), {"elementwise_1d float32 #", " 100; 800\n"}));

  EXPECT_EQ(record(file, 200, 100, "kill").finish(), -test::crash_signal());
  EXPECT_TRUE(contains(read_file(file), {" 100 200; 800 64\n"}));
}

TEST_F(Workloads, ARecordOfShapesAloneTakesStepsToo) {
  const std::string before =
      "template,dtype,precision,M,N,K,batch,calls\nreduce_1d,float32,ieee,,64,,,3";
  const std::string file = folder.write("record.csv", before);
  for (int run = 0; run < 2; ++run) EXPECT_EQ(record(file, 100, 5).finish(), 0);
  EXPECT_TRUE(test::read_text(file).starts_with(before));
  EXPECT_TRUE(contains(read_file(file), {"reduce_1d float32 64; 3\n", " 100; 10\n"}));
}

TEST_F(Workloads, ASizeThatKeepsChangingIsARange) {
  const std::string file = folder.path("record.csv");
  EXPECT_EQ(record(file, 3000, 2000, "grow").finish(), 0);
  const std::string text = test::read_text(file);
  EXPECT_LT(std::ranges::count(text, '\n'), 400) << "not one row for each of 2000 lengths";

  const std::vector<Task> tasks = tasks_of(parse_options({"--workload", file}), DeviceInfo{});
  ASSERT_EQ(tasks.size(), 1U);
  ASSERT_EQ(tasks[0].ranges.size(), 1U);
  EXPECT_EQ(format_range(*tasks[0].tmpl, tasks[0].ranges[0]), "2..2047");
  EXPECT_LE(tasks[0].shapes.size(), 5U);
  EXPECT_EQ(std::reduce(tasks[0].calls.begin(), tasks[0].calls.end()), 2000);
}

TEST_F(Workloads, AShapeAloneIsTunedInEachPatternThatItCanHave) {
  const std::string text = "template,M,N\nelementwise_2d,64,64\nreduce_2d_rows,64,3\n";
  EXPECT_EQ(read(text),
            "elementwise_2d float32 transposed 64x64; \nelementwise_2d float32 stream 64x64; \n"
            "reduce_2d_rows float32 narrow 64x3; \n");
  EXPECT_EQ(read(text, {"--pattern=stream"}), "elementwise_2d float32 stream 64x64; \n");
}

TEST_F(Workloads, ARecordThatCannotBeKeptIsAWarning) {
  const std::string precious = folder.write("thesis.txt", "Chapter 1");
  for (const std::string& file : {precious, folder.path("absent/record.csv"),
                                  test::on_windows ? folder.path() : "/dev/full"}) {
    CapturedProcess process = record(file, 100, 3);
    EXPECT_EQ(process.finish(), 0);
    EXPECT_TRUE(contains(process.errors(), {"warning: cannot record to " + file}));
  }
  EXPECT_EQ(test::read_text(precious), "Chapter 1");
}

TEST(Budget, GoesWhereAWorkloadSpendsItsTime) {
  const auto task = [](const char* name, double microseconds) {
    return Task{&builtin(name), float32,         {builtin(name).all_sizes(vector_of(64))},
                false,          Precision::ieee, {1},
                {microseconds}};
  };
  const std::vector tasks{task("reduce_1d", 900), task("gemm_nn", 100)};
  EXPECT_NEAR(share_of(tasks, 1000), 900, 5);
  EXPECT_EQ(share_of(std::span(tasks).last(1), 100), 100);
}

TEST_F(Tune, SpendsItsBudgetOnAWorkloadAndReports) {
  // The first template has far more calls, and far less time.
  const std::string workload =
      folder.write("w.csv",
                   "template,N,calls\nelementwise_1d,64,50\n"
                   "reduce_1d,4096,2\nreduce_1d,4000000,40\nreduce_1d,8000000,1000\n");
  const std::string file = folder.path("p.json");
  const profile::Json report =
      json_of({"--workload", workload, "--budget=9s", "--output", file, "--report",
               folder.path("r.html"), "--t4", folder.path("t4.json")});
  EXPECT_TRUE(contains(errors(), {"elementwise_1d float32", "left as it was"}));
  ASSERT_EQ(report.at("entries").size(), 1U);
  EXPECT_EQ(report.at("entries").at(0).at("shapes").at(0).at("calls"), 1000);
  EXPECT_LE(report.at("workload").at("after_microseconds"),
            report.at("workload").at("before_microseconds"));

  const profile::Entry entry = profile::read_profile(file).entries.at(0);
  EXPECT_EQ(entry.template_name, "reduce_1d");
  EXPECT_FALSE(entry.covers);
  EXPECT_NE(entry.find_shape(vector_of(8'000'000)), nullptr);
  EXPECT_TRUE(
      contains(test::read_text(folder.path("r.html")), {"8000000", "memory ceiling", "<svg"}));
  EXPECT_FALSE(profile::Json::parse(test::read_text(folder.path("t4.json"))).at("results").empty());
  EXPECT_TRUE(contains(output_of({"explain", "--workload", workload}),
                       {"elementwise_1d float32 64", "4000000"}));
}

}  // namespace
}  // namespace tilewright::tuner
