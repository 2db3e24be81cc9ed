// The journal, and tunings that are stopped and go on.
#ifndef _WIN32
#include <sys/resource.h>
#endif

#include <csignal>
#include <set>

#include <fmt/core.h>

#include "profile/reader.hpp"
#include "profile/writer.hpp"
#include "support/text.hpp"
#include "tests/support/profiles.hpp"
#include "tests/tuner/process.hpp"
#include "tests/tuner/templates.hpp"
#include "tuner/measure/clock.hpp"
#include "tuner/run/journal.hpp"

namespace tilewright::tuner {
namespace {

namespace fs = std::filesystem;
using profile::Json;
using test::contains;
using test::read_text;

size_t count_of(const std::string& part, const std::string& text) {
  size_t count = 0;
  for (size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

class Journals : public testing::Test {
 protected:
  std::unique_ptr<Journal> open(const std::string& command = "tune") {
    std::unique_ptr<Journal> journal;
    said = test::printed_by([&] {
      journal =
          std::make_unique<Journal>(folder.path(), command, device, templates, kernels, now());
    });
    return journal;
  }

  Finished timing(double microseconds) const {
    return {request_for(task, Action::screen, {make_candidate("reduce_1d", {"strided", {}})},
                        {vector_of(64)}),
            {.microseconds = {microseconds}}};
  }

  /// Leaves a journal with three measurements, and returns its text.
  std::string leave_journal() {
    const auto journal = open();
    for (const double time : {11, 12, 13}) journal->add(timing(time));
    file = journal->path().string();
    return read_text(file);
  }

  size_t recalled() { return open()->history(task).measurements.size(); }

  test::Folder folder;
  DeviceInfo device;
  Registry templates = kernels::builtin_templates();
  std::string kernels = "first";
  Task task{&builtin("reduce_1d")};
  std::string file;
  std::string said;
};

TEST_F(Journals, AreTakenUpByTheSameCommandAlone) {
  leave_journal();
  EXPECT_EQ(said, "");
  EXPECT_TRUE(open("tune more")->history(task).measurements.empty());
  const auto journal = open();
  EXPECT_TRUE(contains(said, {"Going on", "3 measurements", file}));
  EXPECT_EQ(journal->history(task).measurements.at(2).reply.microseconds, std::vector{13.0});
  EXPECT_EQ(recalled(), 0U) << "while one run has it";
  journal->close();
  EXPECT_FALSE(fs::exists(file));
}

TEST_F(Journals, OfAnotherDeviceDriverOrKernelSourceAreNotReused) {
  for (const auto& [what, value] :
       {std::pair("device", &device.name), std::pair("driver", &device.driver),
        std::pair("kernel source", &kernels)}) {
    leave_journal();
    *value = "updated";
    EXPECT_EQ(recalled(), 0U);
    EXPECT_TRUE(contains(said, {"afresh", fmt::format("another {}", what)}));
  }
}

TEST_F(Journals, CutAnywhereKeepTheirWholeLinesAndGoOn) {
  const std::string text = leave_journal();
  for (size_t length = 0; length < text.size(); length += 37) {
    folder.write(file, text.substr(0, length));
    const size_t whole = std::max<size_t>(count_of("\n", text.substr(0, length)), 1) - 1;
    open()->add(timing(14));
    EXPECT_EQ(recalled(), whole + 1) << length;
  }
}

TEST_F(Journals, AreReadUpToTheirDamage) {
  const std::string text = leave_journal();
  const size_t last = text.rfind('\n', text.size() - 2) + 1;
  const std::string line = text.substr(last);
  for (const std::string& damaged :
       {std::string(100, '\0') + '\n', std::string(100'000, '[') + '\n',
        std::string(5 << 20, ' ') + line, test::replaced(line, "[13.0]", "[]"),
        test::replaced(line, "[13.0]", "[-1]"), test::replaced(line, "strided", "magic"),
        test::replaced(line, "\"N\":64", "\"N\":0"), test::replaced(line, "\"N\":64", "\"N\":1e80"),
        test::replaced(line, "\"vector_width\":", "\"vector_width\":99")}) {
    folder.write(file, text.substr(0, last).append(damaged).append(line));
    EXPECT_EQ(recalled(), 2U) << damaged.substr(0, 500);
    EXPECT_TRUE(contains(said, {"damaged at line 4"}));
  }
}

TEST_F(Journals, ThatCannotBeMadeDoNotStopATuning) {
  std::unique_ptr<Journal> journal;
  said = test::printed_by([&] {
    journal = std::make_unique<Journal>(folder.write("file", ""), "tune", device, templates,
                                        kernels, now());
  });
  EXPECT_TRUE(contains(said, {"keeps no journal"}));
  EXPECT_EQ(journal->add(timing(5)).reply.microseconds, std::vector{5.0});
}

class Resume : public Tune {
 protected:
  /// Starts the tuning, and waits until it has timed this many more candidates.
  CapturedProcess& start_and_wait(const Texts& arguments, size_t more) {
    const size_t before = count_of("\"screen\"", journals());
    CapturedProcess& process = start(arguments);
    EXPECT_TRUE(eventually([&] { return count_of("\"screen\"", journals()) >= before + more; }))
        << errors();
    return process;
  }

  std::string file = folder.path("p.json");
};

TEST_F(Resume, AfterAKillAndAFullDiskNothingIsMeasuredTwice) {
  const Texts command{"--elementwise_1d", "--shape=40000", "--budget=5m",
                      "--jobs=1",         "--output",      file};
  CapturedProcess& killed = start_and_wait(command, 2);
  test::kill_process(killed.id());
  EXPECT_EQ(killed.finish(), -test::crash_signal());
  EXPECT_TRUE(eventually([&] { return workers() == 0; }));
  const std::string first = journals();

#ifndef _WIN32
  CapturedProcess& starved = start_and_wait(command, 2);
  const rlimit full{journals().size() + 50, RLIM_INFINITY};
  ASSERT_EQ(prlimit(starved.id(), RLIMIT_FSIZE, &full, nullptr), 0);
  EXPECT_EQ(starved.finish(), 1);
  EXPECT_TRUE(
      contains(errors(), {"Going on", "cannot write the journal", "The same command goes on"}));
  EXPECT_TRUE(fs::is_empty(scratch.path())) << "the killed run's folder goes too";
#endif

  CapturedProcess& last = start_and_wait(command, test::on_windows ? 4 : 3);
#ifdef _WIN32
  test::interrupt_process(last.id());
#else
  kill(last.id(), SIGTERM);
#endif
  EXPECT_EQ(last.finish(), 1);
  const std::string all = journals();
  EXPECT_TRUE(all.starts_with(first.substr(0, first.rfind('\n'))));
  std::set<std::string> timed;
  for (const std::string& line : support::split(all, '\n')) {
    if (!contains(line, {"\"screen\""})) continue;
    EXPECT_TRUE(
        timed.insert(Json::parse(line).at("measured").at("request").at("candidates").dump()).second)
        << line;
  }
  EXPECT_GE(timed.size(), 6U);
}

TEST_F(Resume, AnInterruptWritesTheBestSoFar) {
  // An incumbent that is easy to beat: one item does all the work, on a CPU or a GPU.
  const std::string slow = R"("vector_width": 1, "group_n": 1, "groups_n": 1)";
  folder.write(file, test::profile_text(test::device_info().identity,
                                        test::entry_text("reduce_1d", "strided", slow)));
  CapturedProcess& process = start_and_wait(
      {"--reduce_1d", "--shape=8000000", "--budget=5m", "--jobs=2", "--output", file}, 6);
  test::interrupt_process(process.id());
  EXPECT_EQ(process.finish(), 1);
  EXPECT_TRUE(
      contains(errors(), {"interrupted", "The best so far was written to " + file, "goes on"}));
  const profile::Entry entry = profile::read_profile(file).entries.at(0);
  ASSERT_EQ(entry.shapes.size(), 1U);
  EXPECT_EQ(entry.shapes[0].winner, 1U);
  EXPECT_TRUE(fs::is_empty(scratch.path()));
  EXPECT_EQ(workers(), 0U);
}

TEST_F(Resume, AFinishedEntryIsReportedAndNotTunedAgain) {
  if (test::on_windows) GTEST_SKIP() << "it needs /dev/full";
  // The report cannot be written, so the journal stays.
  Texts command{"--elementwise_1d", "--shape=4096", "--budget=3s",
                "--output",         file,           "--t4=/dev/full"};
  ASSERT_TRUE(fails(1, command, {"/dev/full", "The same command goes on"}));
  const size_t measured = count_of("\"measured\"", journals());
  const std::string written = read_text(file);

  ASSERT_TRUE(fails(1, command, {"done before"}));
  EXPECT_EQ(read_text(file), written);

  fs::remove(file);
  ASSERT_TRUE(fails(1, command, {"done before"}));
  EXPECT_EQ(profile::read_profile(file).entries.at(0).shapes.size(), 1U) << "it is written again";
  EXPECT_EQ(count_of("\"measured\"", journals()), measured);
  command.pop_back();
  EXPECT_TRUE(contains(output_of(command), {"elementwise_1d float32", "4096", "GB/s"}));
  EXPECT_EQ(journals(), "");
}

TEST_F(Resume, TwoRunsThatWriteOneProfileLoseNothing) {
  const auto command = [&](const char* shape) {
    return Texts{tune_program(), "--elementwise_1d", shape, "--budget=1s",
                 "--jobs=1",     "--output",         file};
  };
  CapturedProcess first(command("--shape=1000"));
  CapturedProcess second(command("--shape=2000"));
  EXPECT_EQ(first.finish(), 0) << first.errors();
  EXPECT_EQ(second.finish(), 0) << second.errors();
  EXPECT_EQ(profile::read_profile(file).entries.at(0).shapes.size(), 2U);
}

}  // namespace
}  // namespace tilewright::tuner
