#include "tests/tuner/process.hpp"

#include <unistd.h>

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

std::string tune_program() { return support::own_program().replace_filename("tune"); }

CapturedProcess::CapturedProcess(Texts command)
    : process_(std::move(command), {.redirections = {{STDIN_FILENO, "/dev/null"},
                                                     {STDOUT_FILENO, folder_.write("out", "")},
                                                     {STDERR_FILENO, folder_.write("err", "")}}}) {}

int CapturedProcess::finish() {
  const support::ExitStatus status = process_.wait();
  return status.signal != 0 ? -status.signal : status.code;
}

CapturedProcess& Tune::start(Texts arguments, const Texts& launcher) {
  arguments.insert(arguments.begin(), tune_program());
  arguments.insert(arguments.begin(), launcher.begin(), launcher.end());
  arguments.insert(arguments.begin(),
                   {"/usr/bin/env", "TMPDIR=" + scratch.path(), "XDG_CACHE_HOME=" + cache.path()});
  last_ = std::make_unique<CapturedProcess>(arguments);
  return *last_;
}

std::string Tune::output_of(const Texts& arguments) {
  CapturedProcess& process = start(arguments);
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
