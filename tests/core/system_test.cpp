// What lib/support does alike on every operating system.
#include <algorithm>
#include <future>
#include <thread>

#include "support/checked.hpp"
#include "support/files.hpp"
#include "support/interrupts.hpp"
#include "support/paths.hpp"
#include "support/scratch.hpp"
#include "support/text.hpp"
#include "tests/support/support.hpp"

namespace tilewright::test {
namespace {

using support::Channel;
using support::LockableFile;
using support::to_path;

/// No code page has all of these, and the last takes two units of UTF-16.
constexpr const char* foreign_name = "Zoë Ж 試験 🙂";

/// The current test, run again with a channel to this process, as a tuner runs a worker.
class Partner {
 public:
  explicit Partner(support::Environment variables = {},
                   const std::vector<std::string>& arguments = {}) {
    const testing::TestInfo& test = *testing::UnitTest::GetInstance()->current_test_info();
    std::vector<std::string> command{
        support::own_program().string(),
        std::string("--gtest_filter=") + test.test_suite_name() + "." + test.name()};
    command.insert(command.end(), arguments.begin(), arguments.end());
    variables.insert(
        {{"TILEWRIGHT_TEST_CHILD", "1"}, {"GTEST_TOTAL_SHARDS", "1"}, {"GTEST_SHARD_INDEX", "0"}});
    variables.merge(support::own_environment());
    auto [own, partners] = Channel::make_pair();
    process.emplace(
        command,
        support::ProcessOptions{
            variables, {{support::standard_output, support::null_device()}}, true, &partners});
    channel.emplace(std::move(own));
  }

  std::optional<support::Process> process;
  std::optional<Channel> channel;
};

void sleep_long() { std::this_thread::sleep_for(std::chrono::minutes(2)); }

TEST(Checked, ArithmeticGivesNothingJustPastTheLimits) {
  EXPECT_EQ(checked_sum(INT64_MAX - 1, 1), INT64_MAX);
  EXPECT_FALSE(checked_sum(INT64_MAX, 1) || checked_sum(INT64_MIN, -1));
  EXPECT_EQ(checked_difference(-1, INT64_MIN), INT64_MAX);
  EXPECT_FALSE(checked_difference(0, INT64_MIN) || checked_difference(INT64_MIN, 1));
  const int64_t half = int64_t{1} << 62;
  EXPECT_EQ(checked_product(half, -2), INT64_MIN);
  EXPECT_EQ(checked_product(-2, half), INT64_MIN);
  EXPECT_EQ(checked_product(INT64_MIN, 0), 0);
  EXPECT_FALSE(checked_product(half, 2) || checked_product(-half, -2) ||
               checked_product(half + 1, -2) || checked_product(-2, half + 1) ||
               checked_product(INT64_MIN, -1));
}

TEST(System, FoldersFollowTheEnvironment) {
  const Folder home;
  const char* const data_variable = on_windows ? "APPDATA" : "HOME";
  const Variable data(data_variable, home.path() + foreign_name);
  const Variable cache("LOCALAPPDATA", home.path("local"));
  const Variable no_data("XDG_DATA_HOME", "");
  const Variable no_cache("XDG_CACHE_HOME", "");
  const std::filesystem::path base = to_path(home.path() + foreign_name);
  EXPECT_EQ(support::data_folder(), (on_windows ? base : base / ".local/share") / "tilewright");
  EXPECT_EQ(support::cache_folder().string(),
            on_windows ? home.path("local/tilewright") : (base / ".cache/tilewright").string());

  const Variable homeless(data_variable, "");
  EXPECT_TRUE(support::data_folder().empty());
  EXPECT_TRUE(contains(support::why_no_data_folder(), {"XDG_DATA_HOME", data_variable}));

  const Variable own_data("XDG_DATA_HOME", home.path("a"));
  const Variable own_cache("XDG_CACHE_HOME", home.path("b"));
  EXPECT_EQ(support::data_folder().string(), home.path("a/tilewright"));
  EXPECT_EQ(support::cache_folder().string(), home.path("b/tilewright"));
}

TEST(System, PathsAreUtf8) {
  const Folder folder;
  const std::string path = (to_path(folder.path() + foreign_name) / to_path(foreign_name)).string();
  support::replace_file(to_path(path), "a\r\nb\n\x1a", true);
  EXPECT_EQ(support::read_file(to_path(path), 100), "a\r\nb\n\x1a");
  EXPECT_EQ(folder.files(), std::vector{path});
  EXPECT_EQ(std::filesystem::directory_iterator(folder.path())->path().filename().u16string(),
            u"Zoë Ж 試験 🙂");
  EXPECT_ERROR(Error, support::read_file(to_path(path + "2"), 100), path);

  const Variable temporary("TMPDIR", folder.path() + foreign_name);
  const std::filesystem::path scratch = support::Scratch().path();
  EXPECT_EQ(scratch.parent_path().string(), folder.path() + foreign_name);
  EXPECT_FALSE(std::filesystem::exists(scratch));
}

TEST(System, AChildGetsItsArgumentsAndVariablesAsTheyAre) {
  const std::vector<std::string> words{foreign_name, "", R"(a "b" \"c\\" d\)", R"(e\\f %PATH% *)"};
  if (is_child()) {
    std::vector<std::string> given = testing::internal::GetArgvs();
    std::vector<char*> pointers(given.size());
    std::ranges::transform(given, pointers.begin(), [](std::string& word) { return word.data(); });
    const std::vector<std::string> own =
        support::own_arguments(static_cast<int>(given.size()), pointers.data());
    EXPECT_EQ(std::vector(own.begin() + 1, own.end()), words);
    EXPECT_EQ(support::environment("NAME"), foreign_name);
    return;
  }
  EXPECT_TRUE(Partner({{"NAME", foreign_name}}, words).process->wait().succeeded());
}

TEST(System, AChannelCarriesLongLinesAndShowsACrash) {
  if (is_child()) {
    const std::optional<Channel> parent = Channel::to_parent();
    parent->send_line(std::to_string(parent->receive_line()->size()));
    parent->receive_line();
    crash();
  }
  Partner partner;
  const std::vector<const Channel*> channels{nullptr, &*partner.channel};
  EXPECT_EQ(Channel::wait_for_any(channels, 10), (std::vector{false, false}));
  EXPECT_TRUE(partner.channel->send_line(std::string(999'999, 'x')));
  EXPECT_EQ(Channel::wait_for_any(channels, 60'000), (std::vector{false, true}));
  EXPECT_EQ(partner.channel->receive_line(), "1000000\n");
  EXPECT_TRUE(partner.channel->send_line("crash"));
  EXPECT_EQ(Channel::wait_for_any(channels, 60'000), (std::vector{false, true}));
  EXPECT_EQ(partner.channel->receive_line(), std::nullopt);
  EXPECT_EQ(partner.process->wait().signal, crash_signal());
  EXPECT_FALSE(partner.channel->send_line("anyone?"));
}

TEST(System, ALockHoldsOffOtherProcessesUntilItsOwnEnds) {
  if (is_child()) {
    const std::filesystem::path place = support::environment("PLACE");
    const LockableFile file(place / to_path(foreign_name), LockableFile::Mode::create);
    const LockableFile folder(place, LockableFile::Mode::folder);
    file.lock();
    folder.lock();
    file.append("held");
    Channel::to_parent()->send_line("locked");
    return sleep_long();
  }
  const Folder place;
  Partner holder(support::Environment{{"PLACE", place.path()}});
  ASSERT_EQ(holder.channel->receive_line(), "locked\n");
  const LockableFile file(to_path(place.path() + foreign_name), LockableFile::Mode::existing);
  const LockableFile folder(place.path(), LockableFile::Mode::folder);
  EXPECT_EQ(file.lock_if_free(), LockableFile::LockResult::held_by_another);
  EXPECT_EQ(folder.lock_if_free(), LockableFile::LockResult::held_by_another);
  EXPECT_EQ(file.read(0, 100), "held");

  const auto waiter = std::async(std::launch::async, [&] { file.lock(); });
  EXPECT_EQ(waiter.wait_for(std::chrono::milliseconds(50)), std::future_status::timeout);
  holder.process->kill();
  waiter.wait();
  EXPECT_TRUE(
      eventually([&] { return folder.lock_if_free() == LockableFile::LockResult::locked; }));
}

TEST(System, AWorkerDiesWithItsParent) {
  if (support::environment("ROLE") == "worker") {
    support::die_with_parent();
    Channel::to_parent()->send_line("ready");
    return sleep_long();
  }
  if (is_child()) {
    const std::optional<Channel> test = Channel::to_parent();
    const Partner worker(support::Environment{{"ROLE", "worker"}});
    ASSERT_EQ(worker.channel->receive_line(), "ready\n");
    test->send_line(std::to_string(worker.process->id()));
    return sleep_long();
  }
  const Partner parent;
  const int worker = std::stoi(parent.channel->receive_line().value());
  EXPECT_TRUE(is_running(worker));
  kill_process(parent.process->id());
  EXPECT_TRUE(eventually([&] { return !is_running(worker); }));
}

TEST(System, CtrlCIsNotedAndEndsNothing) {
  if (is_child()) {
    support::catch_interrupts();
    EXPECT_FALSE(support::is_interrupted());
    Channel::to_parent()->send_line("ready");
    EXPECT_TRUE(eventually(support::is_interrupted));
    support::forget_interrupt();
    EXPECT_FALSE(support::is_interrupted());
    return;
  }
  Partner partner;
  ASSERT_EQ(partner.channel->receive_line(), "ready\n");
  interrupt_process(partner.process->id());
  EXPECT_EQ(partner.process->wait().describe(), "exited with code 0");
}

}  // namespace
}  // namespace tilewright::test
