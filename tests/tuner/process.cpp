#include "tests/tuner/process.hpp"

#include <utility>

namespace tilewright::tuner {

namespace fs = std::filesystem;

namespace {

support::Environment with_own_environment(support::Environment variables) {
  variables.merge(support::own_environment());
  return variables;
}

}  // namespace

std::string tune_program() {
  const fs::path own = support::own_program();
  return (own.parent_path() / "tune").replace_extension(own.extension()).string();
}

CapturedProcess::CapturedProcess(Texts command, support::Environment variables)
    : process_(std::move(command), {with_own_environment(std::move(variables)),
                                    {{support::standard_input, support::null_device()},
                                     {support::standard_output, folder_.write("out", "")},
                                     {support::standard_error, folder_.write("err", "")}},
                                    test::on_windows}) {}

int CapturedProcess::finish() {
  const support::ExitStatus status = process_.wait();
  return status.signal != 0 ? -status.signal : status.code;
}

CapturedProcess& Tune::start(Texts arguments, const Texts& launcher) {
  arguments.insert(arguments.begin(), tune_program());
  arguments.insert(arguments.begin(), launcher.begin(), launcher.end());
  last_ = std::make_unique<CapturedProcess>(
      arguments,
      support::Environment{{"TMPDIR", scratch.path()}, {"XDG_CACHE_HOME", cache.path()}});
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

size_t Tune::workers() const { return test::count_workers(last_->id(), scratch.path()); }

std::string Tune::journals() const {
  std::string text;
  std::error_code absent;
  for (const fs::directory_entry& each :
       fs::directory_iterator(cache.path("tilewright/journals"), absent))
    text += test::read_text(each.path());
  return text;
}

}  // namespace tilewright::tuner
