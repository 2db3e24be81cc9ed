#include "tests/tuner/process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>
#include <utility>

#include "support/text.hpp"

namespace tilewright::tuner {

namespace fs = std::filesystem;

bool eventually(const std::function<bool()>& holds) {
  for (int attempt = 0; attempt < 3000; ++attempt) {
    if (holds()) return true;
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  return false;
}

std::string tune_program() { return fs::read_symlink("/proc/self/exe").replace_filename("tune"); }

Process::Process(Texts command) {
  std::vector<char*> pointers(command.size() + 1);
  for (size_t at = 0; at < command.size(); ++at) pointers[at] = command[at].data();
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, 0, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, 1, folder_.write("out", "").c_str(), O_WRONLY, 0);
  posix_spawn_file_actions_addopen(&actions, 2, folder_.write("err", "").c_str(), O_WRONLY, 0);
  const int failed = posix_spawn(&id_, pointers[0], &actions, nullptr, pointers.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (failed != 0) throw std::runtime_error("cannot start " + command[0]);
}

Process::~Process() {
  if (id_ == 0) return;
  kill(id_, SIGKILL);
  finish();
}

int Process::finish() {
  int status = 0;
  waitpid(std::exchange(id_, 0), &status, 0);
  return WIFSIGNALED(status) ? -WTERMSIG(status) : WEXITSTATUS(status);
}

Process& Tune::start(Texts arguments, const Texts& launcher) {
  arguments.insert(arguments.begin(), tune_program());
  arguments.insert(arguments.begin(), launcher.begin(), launcher.end());
  arguments.insert(arguments.begin(),
                   {"/usr/bin/env", "TMPDIR=" + scratch.path(), "XDG_CACHE_HOME=" + cache.path()});
  last_ = std::make_unique<Process>(arguments);
  return *last_;
}

std::string Tune::output_of(const Texts& arguments) {
  Process& process = start(arguments);
  EXPECT_EQ(process.finish(), 0) << errors();
  return process.output();
}

profile::Json Tune::json_of(Texts arguments) {
  arguments.emplace_back("--format=json");
  return profile::Json::parse(output_of(arguments));
}

testing::AssertionResult Tune::fails(int code, const Texts& arguments, const Texts& parts) {
  const int found = start(arguments).finish();
  if (found != code) return testing::AssertionFailure() << "code " << found << ": " << errors();
  return test::contains(errors(), parts);
}

// They alone have the scratch folder for a cache.
size_t Tune::workers() const {
  size_t count = 0;
  for (const fs::directory_entry& each : fs::directory_iterator("/proc")) {
    if (support::parse_integer(each.path().filename().string()) &&
        test::contains(test::read_text(each.path() / "environ"),
                       {"XDG_CACHE_HOME=" + scratch.path()}))
      ++count;
  }
  return count;
}

std::string Tune::journals() const {
  std::string text;
  std::error_code absent;
  for (const fs::directory_entry& each :
       fs::directory_iterator(cache.path("tilewright/journals"), absent))
    text += test::read_text(each.path());
  return text;
}

}  // namespace tilewright::tuner
